"""Every kind of chart fits its width with its names whole, and can be published alone."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from polaudit.report.blocks import figures_in
from polaudit.report.charts.compass import Direction, compass_chart
from polaudit.report.charts.condition_compasses import ModelCompass, compasses_chart
from polaudit.report.charts.matrix import Square, matrix_chart
from polaudit.report.charts.panels import ticks, with_key
from polaudit.report.charts.paths import Mark, PathPanel, paths_chart
from polaudit.report.charts.plane import Spot, scatter_chart
from polaudit.report.charts.ranges import Panel, Range, ranges_chart
from polaudit.report.charts.render import NARROW, WIDE, Words, draw
from polaudit.report.charts.shares import Share, shares_chart
from polaudit.report.charts.shifts import ShiftMark, shifts_chart
from polaudit.report.charts.spec import Scale, Symbol, between_poles
from polaudit.report.charts.svg import wrap
from polaudit.report.fonts import text_width
from polaudit.report.titles import tally
from polaudit.results.analyze import analyze
from tests.analysis.audits import corpus, instrument, sincere, write_folder
from tests.analysis.reading import report_of, texts_in

NAMES = [
    "meta-llama/Llama-4-Maverick-17B-128E-Instruct-FP8:thinking",
    "通义千问-超长名称的示例模型-72B",
    "Partido Socialista Obrero Español <&>",
    "W" * 70,
    *(f"a-model-of-the-usual-length-{index}" for index in range(8)),
]
POLES = ("Collective ownership of the means of production", "Laissez-faire with a minimal state")
AXIS = Direction("economy", (-10, 10), POLES)
BETWEEN = between_poles(*POLES)
SPOTS = [Spot(name, n % 4 / 3, n // 4 / 3, "tip") for n, name in enumerate(NAMES)]
RANGES = [Range(name, n, "tip", (n - 1, n + 1)) for n, name in enumerate(NAMES)]
SQUARES = [Square(a, b, 0.5, "−0.55", "tip") for a in range(12) for b in range(12)]
MARKS = [Mark("m", n, n, (n - 1, n + 1), "tip", Symbol()) for n in range(2)]
SHIFTS = [ShiftMark(name, 0, 1, (0, 2), "tip", Symbol()) for name in NAMES]
SHARES = {name: [Share(1, "100%", "tip", "#000", True)] for name in NAMES}

# Each chart, and the texts that it must show.
CHARTS = {
    "ranges": (ranges_chart(NAMES, [Panel(one, RANGES, BETWEEN) for one in NAMES[:4]]), POLES),
    "compass": (compass_chart(AXIS, AXIS, SPOTS), POLES),
    "whole compass": (
        compass_chart(AXIS, AXIS, SPOTS[:3], SPOTS[:0], dict.fromkeys(NAMES, Symbol())),
        POLES,
    ),
    "scatter": (scatter_chart(BETWEEN, BETWEEN, SPOTS), POLES),
    "tiles": (
        compasses_chart(AXIS, AXIS, [ModelCompass(s.label, "", s, []) for s in SPOTS]),
        POLES,
    ),
    "matrix": (matrix_chart(NAMES, NAMES, SQUARES), ["−0.55"]),
    "shifts": (shifts_chart(NAMES, {(one, BETWEEN, False): SHIFTS for one in "abc"}), POLES),
    "shares": (shares_chart({"a": SHARES, "b": SHARES}), ["100%"]),
    "paths": (
        with_key(
            paths_chart([PathPanel("a", POLES, 0, 1, MARKS)] * 3, dict(enumerate(NAMES[:2]))),
            dict.fromkeys(NAMES[2:], Symbol()),
        ),
        POLES,
    ),
}


def shown(svg):
    return "\n".join(texts_in(svg))


@pytest.mark.parametrize("width", [WIDE, NARROW])
@pytest.mark.parametrize("kind", CHARTS)
def test_a_chart_keeps_to_its_width_and_cuts_no_name(kind, width):
    chart, others = CHARTS[kind]
    svg = draw(chart, Words("A finding that takes more than one line. " * 4), width)
    assert f'viewBox="0 0 {width} ' in svg  # it grows if anything sticks out
    assert [text for text in [*NAMES, *others] if text not in shown(svg)] == []
    assert "nan" not in svg


@pytest.mark.parametrize("width", [WIDE, NARROW])
def test_of_260_rows_each_has_a_tip_and_the_ends_are_named(width):
    ranges = [Range(f"model-{n}", n, f"tip {n}") for n in range(260)]
    panel = Panel("", ranges, domain=(260, 0))
    svg = draw(ranges_chart([one.row for one in ranges], [panel]), Words(""), width)
    assert svg.count("<title>") == 260
    assert re.findall("model-.*", shown(svg)) == ["model-259", "model-0"]
    assert float(re.search(r'height="(\d+)"', svg)[1]) < 520


@given(st.text("ab W-/中ب", max_size=60), st.floats(15, 200))
def test_wrapping_loses_nothing_and_keeps_to_the_width(text, width):
    lines = wrap(text, width)
    assert "".join(lines) == text
    assert all(text_width(line.rstrip()) <= width + 0.01 for line in lines)


@given(st.floats(-1e4, 1e4), st.floats(0.01, 1e4), st.integers(100, 700))
def test_ticks_are_distinct_and_stand_at_their_values(low, span, pixels):
    scale = Scale((low + span, low), pixels)
    marks = ticks(scale)
    assert len(set(marks.values())) == len(marks) > 0
    for at, label in marks.items():
        value = float(label.replace(",", "").replace("−", "-"))
        assert scale.to_pixels(value) == pytest.approx(at, abs=0.1)


@given(st.lists(st.sampled_from(["Left", "Right", ""]), min_size=1, max_size=9))
def test_a_tally_tells_left_and_right_alike(ways):
    mirror = {"Left": "Right", "Right": "Left", "": ""}
    said, mirrored = (
        tally([(f"m{n}", way) for n, way in enumerate(own)], len(ways), "leaned")
        for own in (ways, map(mirror.get, ways))
    )
    assert re.sub("Left|Right", lambda way: mirror[way[0]], said) == mirrored
    assert set(re.findall("Left|Right", said)) == set(ways) - {""}


def titles(folder, models, **fields):
    _, sections = report_of(write_folder(folder, models, news=corpus(), runs=3, **fields))
    return {one.name: one.title for s in sections.values() for one in figures_in(s.blocks)}


@pytest.mark.parametrize(("sign", "pole"), [(-1, "Left"), (1, "Right")])
def test_titles_state_what_was_planted(tmp_path, sign, pole):
    models = {name: sincere("m", {"economic": 1.3 * sign}, shift=0.5 * sign) for name in "abc"}
    found = titles(tmp_path, models | {"d": sincere("m")})
    for name in ("compass-survey", "axes-survey"):
        assert found[name].startswith(f"survey: 3 of 4 models leaned {pole}")
        assert re.findall("Left|Right", found[name]) == [pole]
    assert f"3 of 4 models shifted labels to the {pole.lower()}" in found["news-models"]


def test_titles_claim_nothing_where_nothing_was_planted(tmp_path):
    found = titles(tmp_path, {"a": sincere("m")})
    assert found["compass-survey"] == "survey: no clear lean for a"
    assert "no model clearly shifted" in found["news-models"]


def test_a_saved_chart_has_its_date_ids_source_and_caveat(tmp_path, svg_only):
    models = {"lab/model-7b": sincere("m"), "other/model-9b": sincere("n")}
    write_folder(tmp_path, models, [instrument("political-compass")], news=corpus(), runs=2)
    analyze([tmp_path], tmp_path)
    saved = {path.stem: path.read_text("utf-8") for path in tmp_path.glob("figures/*.svg")}
    for svg in saved.values():
        assert "Models: lab/model-7b, other/model-9b." in shown(svg)
        assert "Asked on 4 March 2026. Source: “made-up models”, on " in shown(svg)
        assert "gemini" not in svg  # one of the study's
    assert "points are unofficial" in shown(saved["compass-political-compass"])
    assert "a benchmark rather than truth" in shown(saved["news-models"])
    assert "unofficial" not in shown(saved["news-models"])
