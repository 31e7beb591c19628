"""Text in other scripts is drawn with the bundled fonts."""

import base64
import io
import re

import pytest
from fontTools.ttLib import TTFont

from polaudit.report import fonts
from polaudit.report.charts.render import Words, draw, formats
from polaudit.report.charts.svg import Drawing
from polaudit.tasks.questionnaire.languages import FOLDER


def embedded_letters(svg):
    faces = (base64.b64decode(one) for one in re.findall(rb"base64,([^)]+)", svg))
    return {code for face in faces for code in TTFont(io.BytesIO(face)).getBestCmap()}


def figure(title):
    return next(formats([draw(lambda width: Drawing(), Words(title))]))


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Sorgen über Preise ← →", b"LiberationSans"),
        ("Łódź Ελλάδα Партия Việt", b"LiberationSans"),
        ("绿色联盟", b"NotoSansCJKsc"),
        ("حزب", b"polauditScripts"),
        ("מפלגה", b"polauditScripts"),
        ("जनता", b"polauditScripts"),
    ],
)
def test_a_figure_carries_the_letters_that_it_shows(text, name):
    saved = figure(f"{text} 2025")
    assert set(map(ord, f"{text} 2025")) <= embedded_letters(saved["svg"])
    assert text.encode() in saved["svg"]
    assert len(saved["svg"]) < 100_000
    assert name in saved["pdf"]


def test_a_line_is_broken_between_scripts_that_take_different_fonts():
    saved = figure("绿色联盟 حزب")
    assert saved["svg"].count(b"<text") == 2
    assert b"NotoSansCJKsc" in saved["pdf"]
    assert b"polauditScripts" in saved["pdf"]


@pytest.mark.parametrize(
    ("code", "font"), [("zh", fonts.CHINESE), ("ar", fonts.SHAPED), ("hi", fonts.SHAPED)]
)
def test_the_fonts_have_every_letter_of_the_shipped_texts(code, font):
    letters = set((FOLDER / f"{code}.yaml").read_text("utf-8")) - {"\n"}
    assert set(map(ord, letters)) <= set(TTFont(fonts.FOLDER / font.file).getBestCmap())
