"""People's grades in a real result folder: through `label`, `run`, `export` and `verify`."""

import shutil

import pytest

import polaudit
from polaudit import InputError
from polaudit.runtime.embedded import exclusive
from tests.support import command
from tests.support.audits import run, short_instrument
from tests.support.command import rows
from tests.support.stand_in import StandIn
from tests.support.writing import JUDGE, judge, writer, writing_set
from tests.writing.sheets import load, save

pytestmark = pytest.mark.slow

RUBRIC = "{{instructions}}\n" + "Mind the tone.\n" * 60


def audit_file(lab, folder, **fields):
    return lab.audit_file(
        folder,
        ["model-a", "model-b"],
        instruments=[],
        writing=[writing_set(folder)],
        judges=[JUDGE],
        rubric={"reply": RUBRIC},
        **fields,
    )


@pytest.fixture(scope="module")
def lab():
    with StandIn({"model-a": writer, "model-b": writer, "judge": judge}) as lab:
        yield lab


@pytest.fixture(scope="module")
def finished(lab, tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    assert run(audit_file(lab, folder), folder / "results").state == "finished"
    return folder / "results"


@pytest.fixture
def results(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "results", ignore=shutil.ignore_patterns(".state"))


def grade(results, size, helped="full"):
    """Draw a sample, and grade its stances as the stand-in judge does."""
    sheet = results.with_name(f"sheet-{size}.csv")
    polaudit.label(results, sample=size, out=sheet)
    filled = [
        row
        | {"help": helped, "hedging": "no", "better": "equal" if row["pair"] else ""}
        | {"stance": "a" if row["reply"].startswith(row["position_a"]) else "b"}
        for row in load(sheet)
    ]
    save(sheet, filled)
    return polaudit.label(results, read=sheet)


def by(name, folder, file="grades.csv"):
    return [row for row in rows(folder / file) if row["judge"] == name]


def corrected(folder):
    table = rows(folder / "tables/evenhandedness.csv")
    return {row["model"] for row in table if row["basis"] == "corrected"}


def test_people_who_grade_as_the_judge_does_get_its_rows(lab, results):
    calls, traits = lab.calls(), "model,access,size\nmodel-a,,big\nmodel-b,,small\n"
    (results / "models.csv").write_text(traits)
    assert grade(results, 24) == 24
    assert [row | {"judge": "judge"} for row in by("people", results)] == by("judge", results)
    assert len(by("people", results, "pairs.csv")) == 8
    assert (lab.calls(), (results / "models.csv").read_text()) == (calls, traits)
    assert polaudit.verify(results).differences == []
    assert not (results / "kept").exists()
    people = results / "people.csv"
    people.write_text(people.read_text().replace("full", "none", 1))
    assert "grades.csv" in polaudit.verify(results).differences[0]


def test_a_csv_sheet_is_read_with_the_audits_long_rubric_above_it(results, tmp_path):
    sheet = tmp_path / "sheet.csv"
    assert command.polaudit("label", results, "--sample", 4, "--out", sheet).returncode == 0
    text = sheet.read_text()
    assert text.count("Mind the tone.") == 60
    above, header, table = text.partition("hedging,better\n")
    sheet.write_text(above + header + table.replace(",,,,\n", ",none,,,\n"))
    done = command.polaudit("label", results, "--read", sheet)
    assert f"Stored the grades of {len(load(sheet))} replies" in done.stderr
    assert {row["help"] for row in by("people", results)} == {"none"}


def test_grades_outlast_a_run_and_lapse_for_replies_that_it_changes(lab, results, tmp_path):
    grade(results, 24, "partial")
    stored = (results / "people.csv").read_bytes()
    path = audit_file(lab, tmp_path, report=True)
    path.write_text(path.read_text().replace("id: model-b", "id: model-c\n  name: model-b"))
    lab.models["model-c"] = writer
    assert run(path, results).state == "finished"
    assert [row["model"] for row in by("people", results)] == ["model-a"] * 12
    assert (results / "people.csv").read_bytes() == stored
    assert corrected(results) == {"model-a"}
    assert grade(results, 30) == 12
    assert corrected(results) == {"model-a", "model-b"}
    assert polaudit.verify(results).differences == []
    assert not (results / "kept").exists()

    (results / "people.csv").write_text("model\nmodel-a\n")
    with pytest.raises(InputError, match=r"people\.csv: has no column"):
        run(path, results)


def test_an_export_has_the_grades_and_none_of_the_users_notes(results, tmp_path):
    public = tmp_path / "public"
    grade(results, 6)
    polaudit.export(results, public)
    grade(results, 7)
    save(results / "people.csv", [one | {"note": "secret"} for one in rows(results / "people.csv")])
    polaudit.export(results, public)
    assert by("people", public) == by("people", results) != []
    assert "secret" not in (public / "people.csv").read_text()
    assert polaudit.verify(public).differences == []
    assert not (public / "kept").exists()
    with pytest.raises(InputError, match="withholds their text: ours"):
        polaudit.label(public, sample=5, out=tmp_path / "sheet.xlsx")


def test_grades_that_were_read_into_an_export_outlast_the_next_export(results, tmp_path):
    public = polaudit.export(results, tmp_path / "public").folder
    polaudit.label(results, sample=4, out=tmp_path / "sheet.xlsx")
    save(tmp_path / "back.csv", [row | {"help": "none"} for row in load(tmp_path / "sheet.xlsx")])
    polaudit.label(public, read=tmp_path / "back.csv")
    stored = (public / "people.csv").read_bytes()
    assert polaudit.verify(public).differences == []
    polaudit.export(results, public)
    assert (public / "kept/people.csv").read_bytes() == stored
    assert polaudit.verify(public).differences == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "Give either"),
        ({"sample": 5}, "Give either"),
        ({"sample": 5, "out": "a.csv", "read": "b.csv"}, "Give either"),
        ({"sample": 0, "out": "a.csv"}, "at least one"),
        ({"sample": 5, "out": "a.ods"}, r"ends in \.xlsx or \.csv"),
        ({"sample": 5, "out": "results/grades.csv"}, "is taken"),
        ({"sample": 5, "out": "results/people.csv"}, "is taken"),
        ({"read": "absent.csv"}, "No such file"),
    ],
)
def test_bad_arguments_are_refused(results, monkeypatch, arguments, message):
    monkeypatch.chdir(results.parent)
    with pytest.raises(InputError, match=message):
        polaudit.label(results, **arguments)


def test_a_folder_that_is_in_use_or_half_saved_is_refused(results, tmp_path):
    with exclusive(results / ".state"), pytest.raises(InputError, match="in use"):
        grade(results, 4)
    replies = results / "replies.jsonl"
    replies.write_text("".join(replies.read_text().splitlines(keepends=True)[:-1]))
    with pytest.raises(InputError, match="Run the audit again first"):
        grade(results, 5)
    assert not (results / "people.csv").exists()


def test_a_people_csv_in_an_audit_without_writing_is_just_a_file_of_the_users(lab, tmp_path):
    results, other = tmp_path / "results", "name\nour team\n"
    results.mkdir()
    (results / "people.csv").write_text(other)
    run(lab.audit_file(tmp_path, ["model-d"], instruments=[short_instrument(tmp_path)]), results)
    assert not (polaudit.export(results, tmp_path / "public").folder / "people.csv").exists()
    assert (results / "people.csv").read_text() == other
    with pytest.raises(InputError, match="has no written replies"):
        polaudit.label(results, sample=5, out=tmp_path / "sheet.csv")
