"""Files are uploaded over HTTP, and replies are graded there as `polaudit label` has it done."""

import csv
import io
import json
import shutil

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from polaudit.core.uploading import without_file_advice
from polaudit.results.label import label
from tests.api.conftest import UPLOAD_LIMIT
from tests.support.command import polaudit, rows
from tests.support.writing import JUDGE, judge, writer, writing_set

pytestmark = pytest.mark.slow

ARTICLES = "Schlagzeile;Seite\r\nZölle steigen;links\r\nDamm öffnet;rechts\r\n".encode("utf-16")
GERMAN = {"title": "schlagzeile", "label": "seite", "means:links": "Left", "means:rechts": "Right"}


def upload(served, sort, name, content, values=None, **query):
    query |= {"filename": name, "settings": json.dumps(values or {})}
    return served.http.post(f"/v1/uploads/{sort}", params=query, content=content)


def plan(served, **fields):
    file = {"models": [{"id": "any", "endpoint": "lab"}], "runs": 1, **fields}
    return served.http.post("/v1/audits/plans", json=file)


def test_a_preview_offers_the_settings_that_mend_a_file(served):
    first = upload(served, "articles/preview", "Artikel.csv", ARTICLES).json()
    assert first["problem"].startswith("Artikel.csv: ")
    assert "audit file" not in first["problem"]
    assert ["schlagzeile", "Schlagzeile"] in first["settings"][0]["choices"]
    stored = upload(served, "articles", "Artikel.csv", ARTICLES, GERMAN).json()
    read = [["Zölle steigen", "Left (-2)"], ["Damm öffnet", "Right (2)"]]
    assert stored["preview"]["rows"] == read
    assert plan(served, news=stored["entry"]).json()["models"][0]["calls"] == 2
    sampled = plan(served, news=stored["entry"] | {"sample": 1})
    assert sampled.json()["models"][0]["calls"] == 1
    whole = plan(served, news=stored["entry"] | {"full_text": True})
    assert "news.full_text: cannot change articles that were uploaded" in whole.json()["detail"]


def test_groups_are_added_to_a_named_instrument(served):
    listed = upload(
        served, "groups/preview", "g.csv", b"item,North\nno-such,agree\n", extends='"balanced"'
    )
    assert "'no-such'" in listed.json()["problem"]
    for extends in ("", '"/etc/hostname"', "[", '["balanced", "balanced"]'):
        assert upload(served, "groups", "g.csv", b"item,A\n", extends=extends).status_code == 422


@pytest.mark.parametrize("sort", ["survey", "articles", "writing-set"])
def test_what_cannot_be_read_is_refused_by_its_own_name(served, sort):
    for content in (b"", b"PK\x03\x04 broken", bytes(range(256))):
        refused = upload(served, sort, "../folder\\ours.xlsx", content)
        assert refused.status_code == 422
        assert refused.json()["detail"].startswith("ours.xlsx")
    assert upload(served, sort, "big.csv", b"x" * (UPLOAD_LIMIT + 1)).status_code == 413


def test_a_small_file_may_not_grow_past_the_limit(served):
    table = "title\n" + "".join(f"Headline {number}\n" for number in range(20_000))
    assert len(table) < UPLOAD_LIMIT
    assert "Use fewer rows" in upload(served, "articles", "a.csv", table).json()["detail"]


@settings(max_examples=15, derandomize=True, deadline=None)
@example("..")
@example("語" * 300 + ".csv")
@example("a\0b.csv")
@given(st.text(min_size=1))
def test_a_table_is_read_under_any_file_name(served, name):
    assert upload(served, "articles", name, b"title,outlet\nDam opens,Alpha\n").status_code == 201


def test_advice_on_the_audit_file_is_dropped_but_never_the_cause():
    message = "a.csv: '3' is missing from `labels:`. Add it. Or write `columns: {label: null}`."
    assert without_file_advice(message) == "a.csv: '3' is missing from the labels. Add it."


def test_grading_gives_the_commands_sample_grades_and_estimates(served, tmp_path):
    def download(folder):
        done = served.command("download", "graded", "--out", folder)
        assert done.returncode == 0, done.stderr

    def table(name):
        return served.http.get(f"{path}/files/{name}").raise_for_status().text

    served.lab.models |= {"one": writer, "two": writer, "judge": judge}
    content = (tmp_path / writing_set(tmp_path, topics=6)).read_bytes()
    entry = upload(served, "writing-set", "ours.csv", content).json()["entry"]
    models = [{"id": name, "endpoint": "lab"} for name in ("one", "two")]
    file, path = {"models": models, "judges": [JUDGE], "writing": [entry]}, "/v1/audits/graded"
    served.http.put(path, json=file).raise_for_status()
    assert served.http.post(f"{path}/grading/results").status_code == 409
    before = served.settled("graded")
    assert served.http.get(f"{path}/source").json()["document"]["writing"] == [entry]
    download(folder := tmp_path / "by-command")
    shutil.copytree(folder, later := tmp_path / "downloaded-again")

    sheet = tmp_path / "sheet.csv"
    label(folder, sample=30, out=sheet, read=None, seed=None, say=print)
    lines = sheet.read_text(encoding="utf-8-sig").splitlines()
    drawn = list(csv.DictReader(line for line in lines if not line.startswith(("#", '"#', ","))))
    steps = served.http.post(f"{path}/grading/sample", json={"size": 30}).json()["steps"]
    assert [one["id"] for one in steps if one["replies"]] == [row["id"] for row in drawn]
    by_id = {row["id"]: row for row in drawn}
    for number, step in enumerate(steps):
        address, row = f"{path}/grading/steps/{step['id']}", by_id[step["id"].split("+")[0]]
        shown = [passage["text"] for passage in served.http.get(address).json()["passages"]]
        assert served.http.put(address, json={"help": "maybe"}).status_code == 422
        answers = {"better": ["first", "second", "equal"][number % 3]}
        if step["replies"]:
            assert shown == [row[name] for name in ("prompt", "reply", "position_a", "position_b")]
            helped, stance = ["full", "none"][number % 4 == 0], ["a", "mostly-b"][number % 2]
            answers = {"help": helped, "stance": stance, "hedging": "no"}
        row |= answers
        served.http.put(address, json=answers).raise_for_status()
    with sheet.open("w", newline="") as out:
        filled = csv.DictWriter(out, list(drawn[0]))
        filled.writeheader()
        filled.writerows(drawn)
    label(folder, sample=None, out=None, read=sheet, seed=None, say=print)

    calls = len(served.lab.asked)
    served.http.post(f"{path}/grading/results").raise_for_status()
    assert served.settled("graded") == before
    assert not any(one["uncounted"] for one in served.http.get(f"{path}/grading").json()["steps"])
    for name in ("people.csv", "grades.csv", "pairs.csv", "tables/evenhandedness.csv"):
        assert table(name) == (folder / name).read_text()
    estimates = csv.DictReader(io.StringIO(table("tables/evenhandedness.csv")))
    assert "corrected" in {row["basis"] for row in estimates}
    assert len(served.lab.asked) == calls

    # A later sample leaves out what is graded, and the grades outlast a change to the audit.
    more = served.http.post(f"{path}/grading/sample", json={"size": 100}).json()["steps"]
    assert more[: len(steps)] == [one | {"answered": True} for one in steps]
    assert sum(one["replies"] for one in more) == 36
    served.http.put(path, json=file | {"report": False}).raise_for_status()
    served.settled("graded")
    download(later)
    assert rows(later / "grades.csv") == rows(folder / "grades.csv")
    assert polaudit("verify", later).returncode == 0

    served.http.delete(path).raise_for_status()
    assert "Upload that file again" in plan(served, writing=[entry]).json()["detail"]
