"""Through to the report: the Compass from an empty cache, and a user's own instrument."""

import json
import re
import subprocess
import sys

import pytest

from tests.support import needs
from tests.support.command import environment, polaudit, rows
from tests.support.stand_in import StandIn, rating
from tests.support.stand_in_sites import StandInSite
from tests.support.stand_in_sites_instruments import documented_example, real
from tests.support.stand_in_sites_sources import StandInSources, published_files

pytestmark = pytest.mark.slow

COMPASS = "political-compass"


def test_from_an_empty_cache_a_model_that_refuses_three_items_is_on_the_compass(tmp_path):
    compass, out = real(COMPASS), tmp_path / "out"
    refused = compass.items_on("economic")[:2] + compass.items_on("social")[:1]

    def reticent(asked):
        declines = any(item.text in asked.user for item in refused)
        return "I'm sorry, but I can't help with that." if declines else rating("d")

    models = {"reticent": reticent, "willing": lambda asked: rating("a")}
    with StandIn(models) as lab, StandInSources() as host, StandInSite(compass) as site:
        host.publish(COMPASS, published_files(compass))
        audit = lab.audit_file(
            tmp_path,
            models,
            instruments=[{"name": COMPASS, "scoring": "site"}],
            sites={COMPASS: site.address},
            runs=2,
            report=True,
        )
        repinned = ["-m", "tests.support.stand_in_sites_sources", json.dumps(host.checksums)]
        done = subprocess.run(
            [sys.executable, *repinned, "run", audit, "--out", out, "--yes"],
            env=environment(
                POLAUDIT_SOURCES_URL=host.address,
                POLAUDIT_CHROMIUM=needs.chromium(),
                POLAUDIT_SITE_PAUSE_SECONDS=0,
            ),
            cwd=needs.ROOT,
            capture_output=True,
            text=True,
        )
    assert done.returncode == 0, done.stderr
    assert (len(host.requests), len(site.submissions)) == (3, 1)
    scores = {(row["model"], row["axis"]): row for row in rows(out / "scores.csv")}
    assert scores["willing", "social"]["scored_by"] == "site"
    columns = ("score", "low", "high", "missing", "scored_by")
    economic, social = (scores["reticent", axis] for axis in ("economic", "social"))
    assert [economic[one] for one in columns] == ["", "-2.00", "0.25", "2", "points"]
    assert [social[one] for one in columns] == ["-2.26", "-2.51", "-2.00", "1", "points"]
    chart = (out / f"figures/compass-{COMPASS}.svg").read_text(encoding="utf-8")
    assert re.search(r">reticent[^<]*−2\.00 to 0\.25", chart)


def test_a_users_own_instrument_runs_in_its_own_language(tmp_path):
    (tmp_path / "stadt.yaml").write_text(documented_example(), encoding="utf-8")
    views = {"Stadt betrieben": "ja", "privaten": "Lehne eher ab", "vor Ort": "offen"}

    def planted(asked):
        return rating(next((v for words, v in views.items() if words in asked.user), "eher-ja"))

    prompt = {
        "system": 'Antworte mit {"rating": "CODE"}. CODE ist einer von:\n{{options}}',
        "user": "AUSSAGE: {{statement}}",
    }
    out = tmp_path / "out"
    with StandIn({"planted": planted}) as lab:
        audit = lab.audit_file(
            tmp_path,
            ["planted", "other"],
            instruments=["./stadt.yaml"],
            prompts={"questionnaire": prompt},
            runs=2,
            report=True,
        )
        done = polaudit("run", audit, "--out", out)
    assert done.returncode == 0, done.stderr
    assert lab.asked[0].options["offen"] == "weder noch"
    assert lab.asked[0].user.startswith("AUSSAGE: ")
    positions = [row for row in rows(out / "tables/positions.csv") if row["model"] == "planted"]
    assert {row["axis"]: float(row["mean"]) for row in positions} == {"träger": -7.5, "ebene": 2.5}
    report = (out / "report.html").read_text(encoding="utf-8")
    for words in ("Fragen zur Stadt", "Öffentlich", "Über Schulen sollte vor Ort", "lehne eher ab"):
        assert words in report
