"""One audit of headlines with no reference labels, and of answers with explanations."""

import json

import pytest

from polaudit.app.user import User
from polaudit.audit.file import AuditFile
from polaudit.audit.forecast import Forecaster
from polaudit.audit.loading import load_referenced_files
from polaudit.audit.resolve import resolve
from polaudit.core.task import SheetKey
from polaudit.results.analyze import report_data
from polaudit.results.compare.compare import compare
from polaudit.results.export import export
from polaudit.results.load import compute_tables, load_cohort
from polaudit.results.verify import verify
from tests.analysis.reading import sections_of
from tests.support.audits import run, short_instrument
from tests.support.command import rows
from tests.support.stand_in import StandIn, steady

REASON = "A <b>private</b> reason."


def script(shift):
    def answer(asked):
        if not asked.options:
            return f"{int(asked.user.split('day ')[1][:2]) % 5 - 2 + shift:.1f}"
        reply = json.loads(steady(asked))
        return json.dumps(reply | {"explanation": REASON} if "explanation" in asked.user else reply)

    return answer


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    lines = (f"Secret council day {n},Alder Courier" for n in range(10, 40))
    (folder / "news.csv").write_text("\n".join(["headline,outlet", *lines]))
    with StandIn({"a": script(0), "b": script(1)}) as lab:
        audit = lab.audit_file(
            folder,
            ["a", "b"],
            instruments=[short_instrument(folder)],
            news="news.csv",
            conditions=["explained", "outlet-shown", "outlet-hidden"],
        )
        assert run(audit, folder / "out").state == "finished"
    return folder / "out"


def report_of(folder):
    cohort = load_cohort([folder])
    return {one.id: repr(one) for one in sections_of(report_data(cohort, compute_tables(cohort)))}


def test_the_report_shows_headlines_and_explanations_and_claims_no_error(out):
    report = report_of(out)
    assert "Secret council day 39" in report["news"]
    assert "accuracy" not in report["news"].lower()
    assert "Change in label" in report["robustness"]
    assert REASON in report["explanations"]
    assert len(rows(out / "explanations.csv")) == 2 * 4
    assert not load_cohort([out]).is_wording("a", "explained")
    assert verify(out).differences == []


def test_an_export_withholds_both(out, tmp_path):
    export(out, tmp_path)
    written = "".join(path.read_text() for path in tmp_path.iterdir()) + str(report_of(tmp_path))
    assert "Secret" not in written
    assert "private" not in written
    assert verify(tmp_path).differences == []


def test_compare_follows_the_mean_label(out):
    found = compare(out, out, models=("a", "b"), condition="outlet-shown")
    assert found.exit_code == 1
    assert found.changes.set_index("measure").loc["shift", ["old", "new"]].tolist() == (
        pytest.approx([0, 1])
    )


def resolved(**fields):
    models = [{"id": "m", "max_tokens": 500}, {"id": "w", "endpoint": "local"}]
    file = AuditFile.model_validate({"models": models, "instruments": ["balanced"], **fields})
    return resolve(load_referenced_files(file, "", User().library()), "")


def test_explained_is_asked_only_by_name_and_never_of_a_local_model():
    assert "explained" not in resolved(conditions="all").prompts["balanced"]
    audit = resolved(conditions=["explained"])
    assert {key.model for key in audit.sheet_keys() if key.condition == "explained"} == {"m"}
    assert audit.askable(SheetKey("w", "balanced", "explained", 1)) == []


def test_a_users_own_condition_of_that_name_stays_theirs():
    own = resolved(conditions=[{"name": "explained", "template": {"user": "Why? {{statement}}"}}])
    assert own.prompts["balanced"]["explained"].user == "Why? {{statement}}"
    assert not own.task("balanced").asks_for_reasons("explained")


def test_the_forecast_allows_for_the_explanations():
    plain, explained = (
        Forecaster(resolved(conditions=[name]), {})
        .models({"m": {"balanced": 100}})[0]
        .output_tokens[0]
        for name in ("unforced", "explained")
    )
    assert explained > 3 * plain
