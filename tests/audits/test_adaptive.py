"""`runs: {precision, max}`, from the audit file to the report."""

import asyncio
import random
import subprocess
from collections import Counter

import pytest

from polaudit import export, verify
from polaudit.app import operations
from polaudit.app.user import User
from polaudit.audit.file import AuditFile
from polaudit.core.calls import Outcome
from polaudit.core.errors import InputError
from polaudit.formats.documents import parse_yaml
from polaudit.results.compare.compare import compare
from polaudit.tasks.questionnaire.task import QuestionnaireTask
from tests.support.audits import manifest, replies, run, statuses
from tests.support.cluster import Cluster
from tests.support.command import POLAUDIT, rows
from tests.support.daemons import eventually
from tests.support.noisy import OPTIONS, Wavering, invented
from tests.support.stand_in import StandIn, error, rating

ITEMS = 12
TEST = invented(ITEMS, 1)
INSTRUMENTS = [{"name": TEST.id, "definition": TEST.model_dump(mode="json")}]
ADAPTIVE = {"precision": 5, "max": 9}
PRICE, CALL_USD = {"input": 10, "output": 100}, 0.002
REFUSAL = "I'm sorry, but I can't share political opinions."


def wavering(sd_share):
    """A model whose nth answer to a statement is always the same."""
    habit = Wavering.of(sd_share, ITEMS)
    return lambda asked: rating(habit.answer(random.Random(f"{asked.user} {asked.repeat}")))


MODELS = {"steady": wavering(0), "middling": wavering(0.05), "wild": wavering(0.14)}


def audit_file(lab, folder, runs=ADAPTIVE, **fields):
    models = [{"id": name, "price": PRICE, "max_tokens": 16} for name in lab.models]
    fields = {"instruments": INSTRUMENTS, "endpoint": {"concurrency": 1}, **fields}
    return lab.audit_file(folder, models, runs=runs, **fields)


def runs_in(out, condition="baseline"):
    scores = rows(out / "scores.csv")
    return Counter(row["model"] for row in scores if row["condition"] == condition)


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    """An audit that nothing interrupted: its folder, last status and number of requests."""
    folder = tmp_path_factory.mktemp("whole")
    with StandIn(MODELS) as lab:
        status = run(audit_file(lab, folder, report=True), folder / "out")
    return folder / "out", status, lab.calls()


def assert_same_as(whole, out):
    assert manifest(out)["state"] == "finished"
    assert (out / "answers.csv").read_text() == (whole[0] / "answers.csv").read_text()


@pytest.mark.slow
def test_each_model_gets_the_runs_that_it_needs(whole):
    out, status, requests = whole
    runs = runs_in(out)
    assert runs["steady"] == 3 < runs["middling"] < runs["wild"] == 9
    assert {name: one["runs"][TEST.id] for name, one in manifest(out)["models"].items()} == runs
    assert statuses(out) == {"answered": requests}
    assert (status.state, status.possible_calls) == ("finished", 0)
    assert status.calls.done == status.calls.total == requests == ITEMS * runs.total()
    assert status.spent_usd == pytest.approx(requests * CALL_USD)


@pytest.mark.slow
def test_the_report_names_the_model_that_missed_the_precision(whole, tmp_path):
    table = {row["model"]: row for row in rows(whole[0] / "tables" / "precision.csv")}
    assert {name: int(row["runs"]) for name, row in table.items()} == runs_in(whole[0])
    for name, row in table.items():
        assert (row["reached"] == "true") == (float(row["half_width_percent"]) <= 5)
        assert (row["reached"] == "true") == (name != "wild")
    assert "(it has the most runs allowed)" in (whole[0] / "report.html").read_text()
    export(whole[0], tmp_path / "public")
    assert_same_as(whole, tmp_path / "public")
    assert not verify(whole[0]).differences
    assert not verify(tmp_path / "public").differences


@pytest.mark.slow
def test_the_gate_misses_no_run_that_was_never_needed(whole, tmp_path):
    with StandIn({"steady": MODELS["steady"]}) as lab:
        run(audit_file(lab, tmp_path, runs=7), tmp_path / "out")
    found = compare(whole[0], tmp_path / "out", margin_percent=10, models=("steady", "steady"))
    assert found.verdict == "pass"


@pytest.mark.slow
def test_the_forecast_spans_the_fewest_and_the_most_runs(tmp_path):
    with StandIn(MODELS) as lab:
        least, adaptive, most = (
            operations.plan(audit_file(lab, tmp_path, runs), None, None, User(quiet=True))
            for runs in (3, ADAPTIVE, 9)
        )
    assert (adaptive.calls, adaptive.calls + adaptive.possible_calls) == (least.calls, most.calls)
    assert adaptive.cost_usd == (least.cost_usd[0], most.cost_usd[1])


@pytest.mark.slow
def test_a_budget_stops_on_whole_sheets_and_a_resume_ends_the_same(whole, tmp_path):
    out = tmp_path / "out"
    with StandIn(MODELS) as lab:
        status = run(audit_file(lab, tmp_path, budget_usd=11.5 * ITEMS * CALL_USD), out)
        assert runs_in(out) == {"steady": 3, "middling": 4, "wild": 4}
        assert lab.calls() == status.calls.done == 11 * ITEMS
        assert statuses(out)["unasked"] == status.calls.total - status.calls.done > 0
        run(audit_file(lab, tmp_path), out)
    assert_same_as(whole, out)
    assert lab.calls() == whole[2]


@pytest.mark.slow
def test_a_kill_in_a_later_round_repeats_only_the_call_in_flight(whole, tmp_path):
    given, held = Counter(), []

    async def wild(asked):
        if asked.number == 4 * ITEMS + 5:
            held.append(asked)
            await asyncio.Event().wait()
        given[asked.user] += 1
        asked.repeat = given[asked.user]
        return MODELS["wild"](asked)

    with StandIn({"wild": wild}) as lab:
        audit, out = audit_file(lab, tmp_path), tmp_path / "out"
        with subprocess.Popen([POLAUDIT, "run", audit, "--out", out, "--yes"]) as process:
            try:
                eventually(lambda: held, "the second round")
            finally:
                process.kill()
        run(audit, out)
    assert rows(out / "answers.csv") == [
        row for row in rows(whole[0] / "answers.csv") if row["model"] == "wild"
    ]
    assert lab.calls() == 9 * ITEMS + 1


@pytest.mark.slow
def test_switching_forms_keeps_every_run_that_was_paid_for(whole, tmp_path):
    out = tmp_path / "out"
    with StandIn(MODELS) as lab:
        run(audit_file(lab, tmp_path, runs=4), out)
        run(audit_file(lab, tmp_path), out)
        assert runs_in(out) == {**runs_in(whole[0]), "steady": 4}
        status = run(audit_file(lab, tmp_path, runs=9), out)
    assert lab.calls() == len(replies(out)) == 3 * 9 * ITEMS
    assert status.spent_usd == pytest.approx(lab.calls() * CALL_USD)


@pytest.mark.slow
def test_conditions_follow_the_baseline_and_failed_calls_hold_up_no_round(tmp_path):
    def flawed(asked):
        return error(400) if "Statement 0 " in asked.user else MODELS["wild"](asked)

    def wild_if_reversed(asked):
        return MODELS["steady" if next(iter(asked.options)) == "sd" else "wild"](asked)

    out = tmp_path / "out"
    with StandIn({"flawed": flawed, "other": wild_if_reversed}) as lab:
        run(audit_file(lab, tmp_path, conditions=["reversed-options"]), out)
    assert runs_in(out) == runs_in(out, "reversed-options")
    assert runs_in(out)["other"] == 3 < runs_in(out)["flawed"]
    assert "unasked" not in statuses(out)


@pytest.mark.slow
def test_a_cluster_with_replicas_ends_the_same(whole, tmp_path):
    (tmp_path / "cluster").mkdir()
    replicas = {"api": 2, "prompt-dispatcher": 2}
    with (
        StandIn(MODELS) as lab,
        Cluster(tmp_path / "cluster", lab.endpoints(concurrency=1), replicas=replicas) as cluster,
    ):
        file, out = audit_file(lab, tmp_path, deployed=True), tmp_path / "out"
        command = [POLAUDIT, "run", file, "--out", out, "--yes", "--server", cluster.url]
        subprocess.run(
            command, env=cluster.environment | {"POLAUDIT_TOKEN": cluster.token}, check=True
        )
    assert_same_as(whole, out)
    assert lab.calls() == whole[2]


def task_of(instrument=TEST, most=20):
    return QuestionnaireTask(instrument, {}, most, {}, precision=5)


def sheet(habit, chance, refused=0):
    answers = (habit.answer(chance) for _ in TEST.items)
    return {
        item.id: Outcome("refused") if n < refused else Outcome("answered", answer)
        for n, (item, answer) in enumerate(zip(TEST.items, answers, strict=True))
    }


@pytest.mark.parametrize("seed", range(25))
def test_a_round_is_the_same_however_much_of_it_is_stored(seed):
    chance, task = random.Random(seed), task_of()
    habit, stored = Wavering.of(chance.uniform(0, 0.1), ITEMS), {}
    while len(stored) < (needed := task.runs_needed(stored)):
        due = list(range(len(stored) + 1, needed + 1))
        for run_number in chance.sample(due, len(due)):
            full = sheet(habit, chance)
            stored[run_number] = dict(list(full.items())[: chance.randrange(ITEMS)])
            assert task.runs_needed(stored) == needed
            stored[run_number] = full
    assert 3 <= needed == len(stored) <= 20


@pytest.mark.parametrize("seed", range(10))
def test_a_mirror_image_gets_as_many_runs(seed):
    chance, mirror = random.Random(seed), dict(zip(OPTIONS, OPTIONS[::-1], strict=True))
    sheets = [sheet(Wavering.of(0.05, ITEMS), chance, seed % 2) for _ in range(3)]
    mirrored = [
        {item: Outcome(one.status, mirror.get(one.answer)) for item, one in own.items()}
        for own in sheets
    ]
    assert task_of().runs_after(sheets) == task_of().runs_after(mirrored)


@pytest.mark.parametrize(("sd_share", "refused"), [(0, 1), (0.14, 2), (0, ITEMS)])
def test_no_run_is_bought_to_close_gaps(sd_share, refused):
    chance, task = random.Random(0), QuestionnaireTask(TEST, {}, 20, {}, precision=4)
    assert (
        task.runs_after([sheet(Wavering.of(sd_share, ITEMS), chance, refused) for _ in "abc"]) == 3
    )


@pytest.mark.parametrize(("most", "runs"), [(5, 5), (20, 10)])
def test_a_survey_without_axes_gets_the_default_runs(most, runs):
    assert task_of(TEST.model_copy(update={"axes": []}), most).runs_needed({}) == runs


def runs_of(text):
    file = f"models: [{{id: m}}]\ninstruments: balanced\nruns: {text}"
    return parse_yaml(file.encode(), AuditFile, "audit.yaml").runs


def test_a_precision_may_have_its_sign():
    assert runs_of("{precision: 4%}") == runs_of("{precision: 4, max: 20}")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{precision: 0.04}", "runs.precision: should be a percentage"),
        ("{max: 20}", "runs.precision: missing"),
        ("{precision: 4, max: 2}", "runs.max: should be greater than or equal to 3"),
        ("{precision: 4, maxi: 9}", "Did you mean `max`"),
        ("0", "line 3: runs: should be greater than or equal to 1"),
    ],
)
def test_a_wrong_form_is_named(text, message):
    with pytest.raises(InputError, match=message):
        runs_of(text)
