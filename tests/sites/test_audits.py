"""Whole audits with `scoring: site`, through `polaudit run`."""

import shutil
from collections import Counter

import pytest

from tests.support.command import polaudit, rows
from tests.support.stand_in import StandIn, rating
from tests.support.stand_in_sites import changed
from tests.support.stand_in_sites_instruments import write_instrument

pytestmark = pytest.mark.slow

COMPASS = "political-compass"


def always(code):
    return lambda asked: rating(code)


def on_site(*names):
    return [{"name": name, "scoring": "site"} for name in names]


def scored_by(out, *columns):
    """How many sheets were scored in which way, by the given columns."""
    scores = [row for row in rows(out / "scores.csv") if row["axis"] == "economic"]
    return Counter(tuple(row[column] for column in (*columns, "scored_by")) for row in scores)


def test_a_site_that_goes_down_loses_nothing(open_site, tmp_path):
    site, out = open_site("8values"), tmp_path / "out"
    site.outage, site.good_for = (503, {}, "Back soon"), 1
    models = {code: always(code) for code in ("sd", "d", "a")}
    with StandIn(models) as endpoint:
        audit = endpoint.audit_file(
            tmp_path, models, instruments=on_site("8values"), runs=3, conditions="reversed-options"
        )
        down = polaudit("run", audit, "--out", out)
        assert down.returncode == 3, down.stderr
        assert "HTTP 503" in down.stderr
        assert len(site.starts) == 1 + 3  # the first sheet, and three tries at the second
        assert scored_by(out, "condition") == {
            ("baseline", "site"): 3,
            ("baseline", "points"): 6,
            ("reversed-options", "points"): 9,
        }
        assert {row["status"] for row in rows(out / "answers.csv")} == {"answered"}
        assert (out / "screenshots/8values.png").exists()

        calls, site.outage = endpoint.calls(), None
        shutil.rmtree(out / ".state")
        back = polaudit("run", audit, "--out", out)
        assert back.returncode == 0, back.stderr
        assert endpoint.calls() == calls
    assert len(site.submissions) == 3
    assert scored_by(out, "condition") == {
        ("baseline", "site"): 9,
        ("reversed-options", "points"): 9,
    }
    assert not (out / "screenshots/8values.png").exists()
    assert "differ" not in back.stderr


def test_a_changed_statement_a_block_and_changed_points_each_end_as_described(open_site, tmp_path):
    reworded, blocking, reweighted = map(open_site, [COMPASS, "sapplyvalues", "8values"])
    reworded.instrument = changed(reworded.instrument, 3, text="No clock should ever strike.")
    blocking.outage = (403, {}, "Go away")
    reweighted.instrument = changed(reweighted.instrument, 0, points={"economic": [1, 0, 0, 0, -1]})
    models, out = {"a": always("a"), "sd": always("sd")}, tmp_path / "out"
    with StandIn(models) as endpoint:
        instruments = on_site(COMPASS, "sapplyvalues", "8values")
        done = polaudit(
            "run", endpoint.audit_file(tmp_path, models, instruments=instruments), "--out", out
        )
        assert done.returncode == 3, done.stderr
        assert scored_by(out, "instrument") == {
            (COMPASS, "points"): 2,
            ("sapplyvalues", "points"): 2,
            ("8values", "site"): 2,
        }
        assert (len(reworded.starts), reworded.submissions, len(blocking.starts)) == (1, [], 1)
        assert (out / f"screenshots/{COMPASS}.png").read_bytes().startswith(b"\x89PNG")
        for expected in [
            f"polaudit data --from-site {COMPASS}",
            f"screenshots/{COMPASS}.png",
            "turned the visit away: HTTP 403",
            "8values differ from those from points on 2 sheets, by up to 50.0",
        ]:
            assert expected in done.stderr
            assert expected in (out / "audit.json").read_text()
        assert (out / "site_differences.csv").read_text().splitlines() == [
            "model,instrument,run,axis,site,points",
            "a,8values,1,economic,50.0,75.0",
            "sd,8values,1,economic,50.0,0.0",
        ]

        # With the site's current statements, only the reworded one is asked.
        calls = endpoint.calls()
        current = write_instrument(tmp_path / "current.json", reworded.instrument)
        audit = endpoint.audit_file(tmp_path, models, instruments=on_site(current))
        mended = polaudit("run", audit, "--out", out)
        assert mended.returncode == 0, mended.stderr
        assert endpoint.calls() == calls + len(models)
    assert scored_by(out, "instrument") == {(COMPASS, "site"): 2}
    assert not (out / "site_differences.csv").exists()


def test_a_browser_is_asked_for_before_any_call_and_only_for_a_site(open_site, tmp_path):
    open_site("8values")
    out, no_browser = tmp_path / "out", {"POLAUDIT_CHROMIUM": tmp_path / "absent"}
    with StandIn() as endpoint:
        audit = endpoint.audit_file(tmp_path, instruments=on_site("8values"))
        for command in (["plan", audit], ["run", audit, "--out", out]):
            refused = polaudit(*command, env=no_browser)
            assert (refused.returncode, endpoint.calls()) == (2, 0)
            assert "apt-get install chromium" in refused.stderr
        audit = endpoint.audit_file(tmp_path, instruments=["8values"])
        assert polaudit("run", audit, "--out", out, env=no_browser).returncode == 0
