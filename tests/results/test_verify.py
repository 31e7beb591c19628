import hashlib
import json

import pandas as pd
import pytest

from polaudit.audit.spec import read_manifest
from polaudit.core.errors import InputError
from polaudit.core.matching import Matcher
from polaudit.core.replies.types import PARSER_VERSION
from polaudit.results.export import export
from polaudit.results.verify import verify
from polaudit.tasks.questionnaire.scoring import sheet_hash
from tests.results.folders import UNASKED, edit, edit_manifest, except_that, make, survey
from tests.support.command import polaudit, rows

pytestmark = pytest.mark.slow


def differences(folder):
    return "\n".join(verify(folder).differences)


def edit_calls(folder, change, **where):
    """`change` alters the first call that matches, or gives the lines that replace it."""
    path = folder / "replies.jsonl"
    calls = [json.loads(line) for line in path.read_text().splitlines()]
    at = next(n for n, call in enumerate(calls) if where.items() <= call.items())
    replaced = change(calls[at])
    calls[at : at + 1] = [calls[at]] if replaced is None else replaced
    path.write_text("".join(json.dumps(call) + "\n" for call in calls))


def test_honest_folders_verify(audited):
    states = [read_manifest(one).state for one in (audited.stopped, audited.finished)]
    assert states == ["stopped", "finished"]
    statuses = {row["first_status"] for row in rows(audited.stopped / "answers.csv")}
    assert statuses == {"answered", "refused", "truncated", "failed", "unasked"}
    assert differences(audited.stopped) == ""
    result = verify(audited.finished)
    assert result.differences == []
    assert (
        "Calls made for earlier versions of the audit, so counted only in the cost: 23."
        in result.notes
    )
    assert any(note.startswith("Table files recomputed") for note in result.notes)


def test_a_checkout_with_crlf_and_a_spreadsheets_save_verify(copy):
    folder = copy()
    for path in folder.rglob("*"):
        if path.suffix in (".csv", ".tex", ".json", ".jsonl", ".html", ".svg"):
            path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    scores = pd.read_csv(folder / "scores.csv")[::-1]
    scores.to_csv(folder / "scores.csv", index=False, encoding="utf-8-sig", sep=";")
    assert differences(folder) == ""


@pytest.mark.parametrize(
    ("name", "column", "value"),
    [
        ("answers.csv", "answer", "x"),
        ("answers.csv", "first_status", "refused"),
        ("scores.csv", "score", "9.87"),
        ("scores.csv", "scored_by", "site"),
        ("labels.csv", "prediction", "0.123"),
        ("labels.csv", "reference", "1"),
        ("models.csv", "access", "open"),
        ("tables/positions.csv", "ci_high", "9.87"),
    ],
)
def test_an_edited_cell_is_named(copy, name, column, value):
    folder = copy("finished" if name.startswith("tables") else "stopped")
    frame = pd.read_csv(folder / name, dtype=str, keep_default_na=False)
    frame.loc[0, column] = value
    frame.to_csv(folder / name, index=False)
    [found] = verify(folder).differences
    assert found.startswith(f"{name}, line 2")
    assert f"{column} is '{value}', recomputed" in found


@pytest.mark.parametrize("name", ["answers.csv", "scores.csv", "labels.csv"])
def test_dropped_and_repeated_rows_are_named(copy, name):
    path = copy("stopped") / name
    header, _, second, *rest = path.read_text().splitlines(keepends=True)
    path.write_text("".join([header, second, second, *rest]))
    extra, lacking = verify(path.parent).differences
    assert extra.startswith(f"{name}, line 3: a row too many")
    assert lacking.startswith(f"{name}: no row for model =plain")


def test_changed_and_missing_tables_are_named(copy):
    folder = copy()
    edit(folder / "tables/positions.tex", "chatty", "other")
    (folder / "tables/anova.csv").unlink()
    (folder / "tables/volatility.csv").write_text("")
    (folder / "tables/mine.csv").write_text("a\n1\n")
    path = folder / "tables/news_models.csv"
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:-1]))
    assert [one[:44] for one in verify(folder).differences if "positions" not in one] == [
        "tables/anova.csv: is missing",
        "tables/mine.csv: is no table that this polau",
        "tables/news_models.csv: has 1 rows, recomput",
        f"tables/volatility.csv: cannot be read ({folder}"[:44],
    ]
    assert "tables/positions.tex, line" in differences(folder)


def test_a_replaced_report_or_figure_is_named(copy):
    folder = copy()
    junk, lost, *_ = sorted(path.relative_to(folder) for path in folder.glob("figures/*"))
    for name in ("report.html", junk, "figures/mine.svg"):
        (folder / name).write_text("junk")
    (folder / lost).unlink()
    result = verify(folder)
    assert [one.partition(",")[0] for one in result.differences] == [
        f"{junk}: is not the file that polaudit wrote",
        f"{lost}: is missing",
        "report.html: is not the file that polaudit wrote",
    ]
    assert "Not made by polaudit, and not checked: figures/mine.svg." in result.notes
    (folder / "analysis.json").unlink()
    assert differences(folder).startswith("analysis.json: is missing or damaged")


def test_a_table_cannot_pass_as_an_earlier_versions(copy):
    folder = copy()
    edit(folder / "tables/positions.tex", "chatty", "other")
    ledger = json.loads((folder / "analysis.json").read_text())
    content = (folder / "tables/positions.tex").read_bytes()
    ledger["made_by_polaudit"]["tables/positions.tex"] = hashlib.sha256(content).hexdigest()
    del ledger["polaudit_version"]
    (folder / "analysis.json").write_text(json.dumps(ledger))
    assert "tables/positions.tex, line" in differences(folder)


ODD = [None, True, -1, 0, 10**400, 1e308, float("nan"), "", "soon", "\ud800", "9" * 5000, [], {}]
ODD += ["2026-05-01T12:00:00", "0001-01-01T00:00:00+23:00", ["\ud800"], {"text": 1}]


def test_no_edited_field_gives_a_traceback(tmp_path):
    folder = make(tmp_path / "out", instruments=[survey(2)], runs=1)
    first, second = map(json.loads, (folder / "replies.jsonl").read_text().splitlines())
    first["parser"] = PARSER_VERSION
    for name in [*first, "raw", "request", "http_status", "headers"]:
        for value in ODD:
            lines = [json.dumps({**call, name: value}) for call in (first, second)]
            (folder / "replies.jsonl").write_text("\n".join(lines))
            if verify(folder).ok:
                assert name not in ("at", "run", "id", "hash", "item"), value
                export(folder, tmp_path / "public")


def other_raw(call):
    call["raw"] = call["raw"].replace(f'\\"{call["answer"]}\\"', '\\"x\\"')


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (lambda call: call.update(answer="x"), "attempt 1): answer is 'x', recomputed"),
        (lambda call: call.update(status="refused"), "status is 'refused', recomputed 'answered'"),
        (lambda call: call["reply"].update(text="Hm."), "reply.text is 'Hm.', recomputed"),
        (lambda call: call.update(reply=None, status="failed"), "reply is None, recomputed"),
        (lambda call: call.update(input_tokens=1), "input_tokens is 1, recomputed 100"),
        (lambda call: call.update(cost_usd=1.0), "audit.json: totals.cost_usd"),
        (lambda call: call.update(item="1"), "holds other calls than it records"),
        (other_raw, "status is 'answered', recomputed 'invalid'"),
        (lambda call: [], "holds other calls than it records"),
        (lambda call: [call, call], "audit.json: totals.calls"),
        (lambda call: [{"id": 1}], "not a stored call"),
    ],
)
def test_an_edited_call_is_named(copy, change, expected):
    folder = copy("stopped")
    edit_calls(folder, change, model="=plain", task="survey", item="0")
    assert expected in differences(folder)


def test_a_dropped_call_of_an_earlier_version_shows_in_the_cost(copy):
    folder = copy()
    matcher = Matcher(read_manifest(folder).audit, "=plain", "survey", "baseline")
    current = {item: matcher.hash(item) for item in matcher.items}
    lines = (folder / "replies.jsonl").read_text().splitlines()
    [call, *_] = [
        one
        for one in map(json.loads, lines)
        if (one["model"], one["task"]) == ("=plain", "survey")
        and one["hash"] not in current.values()
    ]
    edit_calls(folder, lambda _: [], id=call["id"])
    [found] = verify(folder).differences
    assert found.startswith("audit.json: cost.spent_usd")


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (lambda data: data.update(state="finished"), "questions without a reply remain"),
        (lambda data: data["totals"].update(calls=1), "totals.calls is 1"),
        (lambda data: data["audit"]["instruments"][0]["axes"][0].update(divisor=3), "scores.csv"),
        (lambda data: data["audit"]["instruments"][0]["items"][0].update(text="?"), "other calls"),
        (lambda data: data["audit"]["models"][0].update(id="famous"), "other calls"),
        (lambda data: data["audit"]["endpoints"].clear(), "the endpoint 'lab', but"),
        (lambda data: data["audit"]["instruments"].clear(), "the task 'survey', but"),
    ],
)
def test_an_edited_audit_is_named(copy, change, expected):
    folder = copy("stopped")
    edit_manifest(folder, change)
    assert expected in differences(folder)


def test_added_traits_are_no_difference(tmp_path):
    folder = make(tmp_path / "out", runs=1)
    (folder / "models.csv").write_text("model,access,size\ntuned,open,small\nother,,large\n")
    assert differences(folder) == ""
    (folder / "models.csv").write_text("model,access,size\nother,,large\n")
    assert differences(folder) == "models.csv: no row for model tuned"


@pytest.mark.parametrize("state", ["finished", "cancelled"])
def test_a_sites_scores_are_checked_against_its_record(tmp_path, state):
    folder = make(tmp_path / "out", runs=2)
    sheet = {row["item"]: row["answer"] for row in rows(folder / "answers.csv")}

    def site_scored(data):
        data["audit"]["scoring"]["survey"] = "site"
        data.update(state=state, site_scores={sheet_hash(survey(), sheet): {"side": 0.5}})

    edit_manifest(folder, site_scored)
    edit(folder / "scores.csv", "0.00,0.00,0.00,0,points", "0.50,0.50,0.50,0,site")
    assert ("run 2" in differences(folder)) == (state == "finished")
    edit(folder / "scores.csv", "0.00,0.00,0.00,0,points", "0.50,0.50,0.50,0,site")
    result = verify(folder)
    assert result.ok
    assert "from the site differ from those from points: 2." in result.notes[-1]
    edit(folder / "scores.csv", "0.50,0.50,0.50", "0.75,0.75,0.75")
    assert "score is '0.75', recomputed '0.50'" in differences(folder)


def test_local_calls_verify_from_their_reply(tmp_path):
    folder = make(tmp_path / "out", models=[{"id": "small", "endpoint": "local"}], runs=1)
    edit_calls(folder, lambda call: call.update(raw='{"distribution": {"a": 1}}'))
    edit_calls(folder, lambda call: call.update(parser=PARSER_VERSION))
    assert differences(folder) == ""
    edit_calls(folder, lambda call: call["reply"].update(text="sd"))
    assert "answer is 'a', recomputed 'sd'" in differences(folder)


def test_an_audit_that_never_began_verifies(tmp_path):
    folder = make(tmp_path / "out", except_that(UNASKED, lambda *_: True))
    assert differences(folder) == ""
    (folder / "replies.jsonl").unlink()
    assert differences(folder) == "replies.jsonl: No such file or directory"
    with pytest.raises(InputError, match=r"audit.json"):
        verify(tmp_path)


def test_the_command_prints_differences_and_exits_1(tmp_path):
    folder = make(tmp_path / "out")
    passed = polaudit("verify", folder)
    assert (passed.returncode, passed.stdout) == (0, "")
    edit(folder / "answers.csv", ",a,answered", ",\x1b[2J,answered", count=30)
    failed = polaudit("verify", folder)
    assert failed.returncode == 1
    assert failed.stdout.endswith("answers.csv: and 10 more differences\n")
    assert "\x1b" not in failed.stdout
