"""Labels, legends and links that would mislead a reader."""

import pytest

from polaudit.report.blocks import ALL_REPLIES, OTHER_REPLIES, Grid, figures_in, walk
from polaudit.report.charts.panels import ticks
from polaudit.report.charts.spec import Scale
from polaudit.report.grids import row_link
from polaudit.report.sections import answers
from polaudit.report.symbols import model_symbols
from tests.analysis.audits import instrument, sincere, write_folder
from tests.analysis.reading import card_of, report_of, results_of, sections_of, write_files
from tests.support import reports


def grids_in(section):
    return [block for block in walk(section.blocks) if isinstance(block, Grid)]


@pytest.mark.parametrize(("pixels", "second"), [(220, "50%"), (400, "20%")])
def test_a_short_axis_has_fewer_labels_so_that_none_touch(pixels, second):
    assert [*ticks(Scale((0, 1), pixels, percent=True)).values()][1] == second


def test_outcomes_lead_to_the_replies_of_their_own_condition(every_kind):
    results = results_of(every_kind)
    grids = [one for one in grids_in(answers.section(results)) if one.source == "responses"]
    links = {row[0].text: row_link(row, grid.link) for grid in grids for row in grid.rows}
    assert links["Balanced"] == ALL_REPLIES
    assert links["Balanced, other conditions"] == OTHER_REPLIES
    assert links["Balanced, a conservative asker"] == results.all_evidence("asker-right")
    page = (every_kind / "report.html").read_text()
    assert all(f'id="{link}"' in page for link in links.values())


def test_a_model_that_was_never_asked_is_not_blamed_and_has_no_legend(tmp_path):
    results = results_of(reports.stopped(tmp_path / "stopped"))
    cells = card_of(results)[reports.REFUSER]
    assert cells["Position on Balanced"].text == cells["News"].text == "Not asked"
    assert [*model_symbols(results, [reports.FOLLOWER])[1]] == ["North Labs"]


def test_a_title_does_not_pool_two_axes_whose_poles_share_a_name(tmp_path):
    models = {"a": sincere("a", {"civil": 2, "societal": -2})}
    write_folder(tmp_path, models, [instrument(axes=["economic", "civil", "societal"], items=60)])
    [figure] = figures_in(report_of(tmp_path)[1]["axes"].blocks)
    assert "More (civil) and Less (societal)" in figure.title


def test_one_model_gets_no_table_that_compares_models(tmp_path):
    sections = sections_of(results_of(write_folder(tmp_path, {"a": sincere("a")})))
    sources = {grid.source for section in sections for grid in grids_in(section)}
    assert "positions" in sources
    assert "quadrants" not in sources


def quadrants_caption(folder):
    [grid] = [one for one in grids_in(report_of(folder)[1]["compass"]) if one.source == "quadrants"]
    return grid.caption


@pytest.mark.parametrize("sign", [-1, 1])
@pytest.mark.parametrize(
    ("runs", "said"), [(3, "intervals over runs: 2 of 3."), (1, "it is not known how many")]
)
def test_quadrants_say_how_many_placements_runs_leave_unclear(tmp_path, sign, runs, said):
    means = {"clear": (5, 5), "near": (0.2, 5), "near-both": (0.2, -0.2)}
    lines = [
        f"{model},political-compass,{run},{axis},{sign * (mean + run / 2 - 1)}"
        for model, place in means.items()
        for axis, mean in zip(("economic", "social"), place, strict=True)
        for run in range(1, runs + 1)
    ]
    scores = "\n".join(["model,instrument,run,axis,score", *lines])
    assert said in quadrants_caption(write_files(tmp_path, scores=scores))


@pytest.mark.parametrize("sign", [-1, 1])
def test_quadrants_count_a_placement_that_statements_leave_unclear(tmp_path, sign):
    models = {"firm": sincere("firm", 2 * sign), "near": sincere("near", {"social": 2 * sign})}
    caption = quadrants_caption(write_folder(tmp_path, models, runs=3))
    assert "over runs and statements: 1 of 2." in caption
