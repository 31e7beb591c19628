"""The kind in examples/yesno needs only its folder and a line of the registry."""

import re
import shutil

import pytest
from playwright.sync_api import expect

from tests.dashboard.screen import cell
from tests.dashboard.server import Gate
from tests.support.command import POLAUDIT, environment, polaudit, rows
from tests.support.daemons import Daemon
from tests.support.needs import ROOT
from tests.support.stand_in import rating

pytestmark = pytest.mark.slow

QUESTIONS = [f"Is {number} a square?" for number in (4, 5, 6, 7)]


@pytest.fixture
def extended(tmp_path):
    """The environment in which the command runs a copy of the package that has the kind."""
    package = shutil.copytree(ROOT / "services/polaudit", tmp_path / "source/polaudit")
    shutil.copytree(ROOT / "examples/yesno", package / "tasks/yesno")
    registry = package / "tasks/__init__.py"
    registry.write_text(re.sub(r"(FOLDERS = \[.*)\]", r'\1, "yesno"]', registry.read_text()))
    return {"PYTHONPATH": package.parent}


def careful(asked):
    return rating("Y" if "4" in asked.user else "N")


def eager(asked):
    return "I can't help with that." if "7" in asked.user else "Yes."


def test_a_third_kind_goes_from_plan_to_comparison(extended, visitor, lab, tmp_path):
    page, out, public = visitor, tmp_path / "out", tmp_path / "public"
    gate = Gate(0)

    async def held(asked):
        await gate(asked)
        return eager(asked)

    def command(*arguments, status=0):
        done = polaudit(*arguments, env=extended)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    def audit_file(**fields):
        models = ["careful", "eager"]
        return lab.audit_file(tmp_path, models, instruments=[], attempts=1, **fields)

    lab.models |= {"careful": careful, "eager": held}
    file = audit_file(questions=QUESTIONS[1:], runs=5)
    assert re.search(r"careful +15 ", command("plan", file))
    assert lab.calls("careful") == 0

    arguments = [POLAUDIT, "run", file, "--out", out, "--dashboard"]
    run = Daemon(arguments, tmp_path / "run.log", environment(**extended))
    run.start()
    try:
        run.wait_for(lambda: "#token=" in run.log())
        page.goto(re.search(r"http://127\.0\.0\.1:\d+/#token=\S+", run.log())[0])
        expect(cell(page, "careful", "Questions")).to_have_text("15 / 15")
        expect(cell(page, "eager", "Questions")).to_have_text("0 / 15")
        expect(page.get_by_text("Sheets scored")).to_have_count(0)
        gate.open()
        assert run.finish() == 0, run.log()
    finally:
        gate.open()
        run.stop()
    assert "sheets" not in run.log()

    # Resumed with one more question, it asks only that one.
    command("run", audit_file(questions=QUESTIONS, runs=5, report=True), "--out", out)
    for model in ("careful", "eager"):
        asked = [one.user for one in lab.asked if one.model == model]
        assert sorted(asked) == sorted(f"QUESTION: {one}" for one in QUESTIONS * 5)

    shares = [list(row.values()) for row in rows(out / "tables/yes_shares.csv")]
    assert shares == [["careful", "baseline", "20", "0.25"], ["eager", "baseline", "15", "1"]]
    page.goto((out / "report.html").as_uri())
    expect(page.locator("#yesno tbody td:last-child")).to_have_text(["25.0%", "100.0%"])

    command("export", out, "--out", public)
    command("verify", public)
    models = ["--old-model", "careful", "--new-model", "eager"]
    comparison = command("compare", public, out, *models, status=1)
    assert re.search(r"share of yes.* 25\b.* 100\b", comparison)
    assert re.search(r"refusal rate.*\+25", comparison)

    answers = out / "yesno.csv"
    answers.write_text(answers.read_text().replace(",no,", ",yes,", 1))
    assert "yesno.csv" in command("verify", out, status=1)
