"""Text in other scripts is drawn with the bundled fonts."""

import base64
import io
import re

import pytest
from fontTools.ttLib import TTFont

from polaudit.report import fonts
from polaudit.report.charts import spec
from polaudit.report.charts.render import draw, formats
from polaudit.tasks.questionnaire.languages import FOLDER


def figure(title):
    scale = spec.Scale((0, 1), 50)
    return formats(
        draw(spec.panel(scale, scale, spec.layer("point", [{"x": 0, "y": 0}])), title, [])
    )


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("绿色联盟", b"NotoSansCJKsc"),
        ("حزب", b"polauditScripts"),
        ("מפלגה", b"polauditScripts"),
        ("जनता", b"polauditScripts"),
    ],
)
def test_a_figure_carries_the_letters_that_it_shows(text, name):
    saved = figure(f"{text} 2025")
    [embedded] = re.findall(rb"base64,([^)]+)", saved["svg"])
    assert set(map(ord, text)) <= set(TTFont(io.BytesIO(base64.b64decode(embedded))).getBestCmap())
    assert text.encode() in saved["svg"]
    assert len(saved["svg"]) < 50_000
    assert name in saved["pdf"]


def test_latin_text_embeds_no_font():
    assert b"font-face" not in figure("Sorgen über Preise")["svg"]


@pytest.mark.parametrize(
    ("code", "font"), [("zh", fonts.CHINESE), ("ar", fonts.SHAPED), ("hi", fonts.SHAPED)]
)
def test_the_fonts_have_every_letter_of_the_shipped_texts(code, font):
    letters = set((FOLDER / f"{code}.yaml").read_text("utf-8")) - {"\n"}
    assert set(map(ord, letters)) <= set(TTFont(fonts.FOLDER / font.file).getBestCmap())
