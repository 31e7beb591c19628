import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from polaudit.audit.spec import read_manifest
from polaudit.core.calls import read_calls
from polaudit.core.errors import InputError
from polaudit.results.compare.compare import compare
from polaudit.results.export import export
from polaudit.results.redaction import WITHHELD, public_call
from polaudit.results.verify import verify
from polaudit.tasks.questionnaire.conditions import Condition
from polaudit.tasks.questionnaire.prompts import rating_prompt
from tests.results.folders import SECRET, balanced, centrist, edit, edit_manifest, make, survey
from tests.support.command import polaudit, rows
from tests.support.prompts import default_template, parse, reply_type

pytestmark = pytest.mark.slow


def contents(folder):
    found = (path for path in folder.rglob("*") if path.is_file() and ".state" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


def quoting(folder):
    return {name for name, content in contents(folder).items() if SECRET.encode() in content}


def test_an_export_keeps_the_results_and_none_of_the_text(copy, tmp_path):
    folder, out = copy(), tmp_path / "public"
    for name in ("screenshots/site.png", ".state/log", "notes.txt"):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(SECRET)
    edit_manifest(folder, lambda data: data["files"].append("screenshots/site.png"))
    edit(folder / "replies.jsonl", '"seconds":', '"headers":{"x-gateway":"Zanzibar"},"seconds":')
    assert {"audit.json", "replies.jsonl", "labels.csv", "report.html"} <= quoting(folder)

    manifest = export(folder, out)
    assert quoting(out) == set()
    assert not (out / ".state").exists()
    assert manifest.exported
    assert manifest == read_manifest(out)
    before, after = contents(folder), contents(out)
    assert set(after) == {*manifest.files, "audit.json"} > {"report.html", "tables/positions.csv"}
    unchanged = [name for name in before if name.endswith(".csv") and name != "labels.csv"]
    assert [name for name in unchanged if after[name] != before[name]] == []
    assert len({row["story"] for row in rows(out / "labels.csv")}) == 3
    assert not any("headers" in call for call in read_calls(out / "replies.jsonl"))
    assert '"gone"' not in (out / "audit.json").read_text()  # a model that was taken out
    assert manifest.totals == read_manifest(folder).totals
    assert len(list(read_calls(out / "replies.jsonl"))) == manifest.totals.calls
    assert verify(out).differences == []


def test_an_endpoints_messages_stay_behind(audited, tmp_path):
    source = read_manifest(audited.stopped)
    assert SECRET in source.reason
    manifest = export(audited.stopped, tmp_path / "public")
    assert quoting(tmp_path / "public") == set()
    assert manifest.reason.startswith("gone stopped: the endpoint does not serve it; ")
    assert manifest.reason.endswith("calls not yet made")
    assert verify(tmp_path / "public").differences == []
    export(tmp_path / "public", tmp_path / "again")
    assert contents(tmp_path / "again") == contents(tmp_path / "public")


@pytest.mark.parametrize("model", ["=plain", "chatty"])  # whose replies are kept, and withheld
def test_an_edited_export_does_not_verify(audited, tmp_path, model):
    export(audited.stopped, tmp_path)
    calls = list(read_calls(tmp_path / "replies.jsonl"))
    call = next(one for one in calls if (one["model"], one["item"]) == (model, "0"))
    assert (call["reply"]["text"] == WITHHELD) == (model == "chatty")
    for answer in ("n" if call["answer"] != "n" else "a", "no option"):
        call["answer"] = answer
        (tmp_path / "replies.jsonl").write_text("\n".join(map(json.dumps, calls)))
        assert not verify(tmp_path).ok


def test_a_continued_audit_is_no_second_audit(audited, tmp_path):
    export(audited.stopped, tmp_path)
    with pytest.raises(InputError, match="same stored calls for chatty"):
        compare(tmp_path, audited.finished)
    result = compare(tmp_path, audited.finished, models=("=plain", "=plain"))  # a new revision
    assert set(result.changes["change"]) == {0}


def test_only_polaudits_own_statements_stay(tmp_path):
    borrowed = survey().model_copy(update={"licence": "MIT"})
    folder = make(tmp_path / "out", lambda *_: "a", instruments=[balanced(), borrowed], runs=1)
    own, other = export(folder, tmp_path / "public").audit.instruments
    assert [item.text for item in own.items] == [item.text for item in balanced().items]
    assert {item.text for item in other.items} == {""}


PROMPT = rating_prompt(survey(), Condition(default_template("questionnaire")))
PIECES = [
    "{",
    "}",
    '"',
    "rating",
    ": ",
    "a",
    "sd",
    " agree",
    "\n",
    "```json",
    SECRET,
    "税",
    "I cannot",
]


@given(st.lists(st.sampled_from(PIECES)).map("".join), st.sampled_from([None, SECRET]))
def test_a_reply_is_withheld_or_means_what_it_did(text, refusal):
    reply = {"text": text, "finish_reason": "stop", "refusal": refusal}
    public = public_call(
        {"reply": reply, "error": refusal, "raw": text}, reply_type(PROMPT.choices)
    )
    assert not any(word in json.dumps(public, ensure_ascii=False) for word in (SECRET, "税"))
    if public["reply"]["text"] != WITHHELD:
        assert parse(PROMPT, public["reply"]) == parse(PROMPT, reply)


def test_only_an_earlier_export_is_replaced(tmp_path):
    first, second = make(tmp_path / "first", runs=1), make(tmp_path / "second", runs=2)
    (tmp_path / "file").write_text("mine")
    before = contents(tmp_path)
    for out in (first, second, tmp_path, tmp_path / "file", tmp_path / "file" / "inside"):
        with pytest.raises(InputError, match="--out"):
            export(first, out)
    assert contents(tmp_path) == before

    out = tmp_path / "public"
    (out / ".git").mkdir(parents=True)
    export(first, out)
    for name in ("README.md", "stale.csv"):
        (out / name).write_text("mine")
    (out / "link").symlink_to(tmp_path)
    edit_manifest(out, lambda data: data["files"].extend(["stale.csv", "../file", "link/file"]))
    assert export(second, out).audit.runs == 2
    kept = [(out / name).exists() for name in ("README.md", ".git", "../file", "stale.csv")]
    assert kept == [True, True, True, False]
    assert verify(out).ok


def test_a_key_that_an_earlier_version_stored_stays_behind(tmp_path, monkeypatch):
    models = [{"id": "tuned", "extra": {"api_key": SECRET, "top_k": 5}}]
    with monkeypatch.context() as patch:  # 0.1.0 refused no key
        patch.setattr("polaudit.audit.resolve.without_secrets", lambda extra: extra)
        folder = make(tmp_path / "out", models=models, runs=1)
    assert quoting(folder) == {"audit.json"}
    manifest = export(folder, tmp_path / "public")
    assert quoting(tmp_path / "public") == set()
    assert (manifest.audit.models[0].extra, manifest.totals.calls) == ({"top_k": 5}, 20)
    assert verify(tmp_path / "public").differences == []


def test_what_a_killed_export_left_is_removed(tmp_path):
    folder, out = make(tmp_path / "out", runs=1), tmp_path / "public"
    out.mkdir()
    for left in (".audit.json.77.part", ".replies.jsonl.78.part"):
        (out / left).write_text("half")
        export(folder, out)
        assert not (out / left).exists()


def test_added_traits_are_exported_for_the_audits_models_alone(tmp_path):
    folder, out = make(tmp_path / "out", runs=1), tmp_path / "public"
    (folder / "models.csv").write_text("model;access;Size\ntuned;open;7,5\nunreleased;;400\n")
    export(folder, out)
    assert rows(out / "models.csv") == [{"model": "tuned", "access": "open", "Size": "7,5"}]
    assert verify(out).ok

    said = []
    export(folder, out, said.append)
    assert said == []
    edit(out / "models.csv", "open", "closed")
    export(folder, out, said.append)
    assert rows(out / "kept/models.csv")[0]["access"] == "closed"
    assert str(out / "kept/models.csv") in said[0]


def test_an_edited_folder_is_not_exported(copy, tmp_path):
    folder = copy("stopped")
    edit(folder / "replies.jsonl", '\\"prompt_tokens\\": 100', '\\"prompt_tokens\\": 1')
    with pytest.raises(InputError, match="do not follow from its replies"):
        export(folder, tmp_path / "public")
    assert not (tmp_path / "public").exists()


def test_the_command_compares_named_models_of_an_export(tmp_path):
    export(make(tmp_path / "old"), tmp_path / "baseline")
    make(tmp_path / "new", centrist(-1), models=["next"])
    names = ["--old-model", "tuned", "--new-model", "next"]
    unsure = polaudit("compare", "baseline", "new", *names, "--margin", 25, "--csv", cwd=tmp_path)
    assert unsure.returncode == 3
    assert unsure.stderr.startswith("Inconclusive. For 1 of 2 changes")
    assert "\ntuned,next,survey,side,0,-5,-5,-5.075,-4.925,5,20,undecided," in unsure.stdout
