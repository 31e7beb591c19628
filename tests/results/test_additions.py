"""`run` and `download` erase nothing that a user added to a result folder."""

import asyncio
import shutil

import pytest

import polaudit
from polaudit.app.folder import ResultFolder
from tests.results.folders import edit, make
from tests.support.audits import short_instrument
from tests.support.command import rows
from tests.support.stand_in import StandIn


class Built:
    """Serves a folder as a database or a deployment serves its results."""

    def __init__(self, folder):
        self.folder = folder

    async def files(self, _):
        found = filter(lambda path: path.is_file(), self.folder.rglob("*"))
        return [path.relative_to(self.folder).as_posix() for path in found]

    async def file(self, _, path):
        yield (self.folder / path).read_bytes()


def save(built, out):
    folder = ResultFolder(out)
    folder.claim("local-0123456789")
    asyncio.run(folder.save_all(Built(built), "local-0123456789"))


@pytest.fixture
def built(tmp_path):
    models = [{"id": "one", "access": "open", "traits": {"Tuned By": "us"}}, "two"]
    return make(tmp_path / "built", models=models, runs=1)


@pytest.fixture
def out(built, tmp_path):
    save(built, tmp_path / "out")
    return tmp_path / "out"


@pytest.mark.parametrize(
    ("encoding", "separator"),
    [("utf-8", ","), ("utf-8-sig", ";"), ("cp1252", ";"), ("utf-16", "\t")],
)
def test_traits_are_kept_as_a_spreadsheet_saves_them(built, out, encoding, separator):
    lines = ["Model|Größe|access|tuned by|To do|", "Two|'=7|closed|||", "one|8|open|us||", "|||||"]
    (out / "models.csv").write_bytes("\r\n".join(lines).replace("|", separator).encode(encoding))
    for _ in range(2):
        save(built, out)
        assert (out / "models.csv").read_text("utf-8").splitlines() == [
            "model,access,Tuned By,Größe,To do",
            "one,open,us,8,",
            "two,closed,,'=7,",
        ]
    assert not (out / "kept").exists()
    assert polaudit.verify(out).differences == []


def test_traits_are_kept_in_a_folder_whose_saving_was_interrupted(built, out):
    (out / "audit.json").unlink()
    edit(out / "models.csv", "two,", "two,closed")
    save(built, out)
    assert [row["access"] for row in rows(out / "models.csv")] == ["open", "closed"]
    assert not (out / "kept").exists()


def test_a_changed_audit_drops_its_own_traits_and_none_of_the_users(out, tmp_path):
    (out / "models.csv").write_text("model,access,Tuned By,size\none,open,us,\ntwo,closed,,9\n")
    save(make(tmp_path / "next", models=[{"id": "one", "access": "closed"}], runs=1), out)
    assert (out / "models.csv").read_text() == "model,access,size\none,closed,\ntwo,closed,9\n"
    assert not (out / "kept").exists()
    assert polaudit.verify(out).differences == []


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("models.csv", "one,open", "one,closed"),
        ("answers.csv", "model,", "checked,model,"),
        ("scores.csv", "\ntwo,", "\nmy students,"),
        ("scores.csv", "baseline,1,", "baseline,99,"),
    ],
)
def test_what_cannot_be_merged_is_set_aside(built, out, name, old, new, capsys):
    edit(out / name, old, new)
    mine = (out / name).read_text()
    save(built, out)
    assert (out / "kept" / name).read_text() == mine
    assert str(out / "kept" / name) in capsys.readouterr().err
    assert polaudit.verify(out).differences == []


@pytest.mark.parametrize(
    "text", ["name,size\none,8\n", 'model,size\none,"8\n', "model,size\none,8\nOne,9\n"]
)
def test_an_unreadable_models_file_is_refused_before_any_call(out, tmp_path, text):
    (out / "models.csv").write_text(text)
    with StandIn() as lab, pytest.raises(polaudit.InputError, match=r"models\.csv"):
        polaudit.run(lab.audit_file(tmp_path), out)
    assert (lab.calls(), (out / "models.csv").read_text()) == (0, text)


def test_what_a_killed_run_left_is_removed(built, out):
    left = [".replies.jsonl.7.part", "figures/.a.svg.7.part", ".state/incoming/audit.json"]
    mine = ["film.part", ".notes.part", "other-run/.replies.jsonl.8.part"]
    for name in left + mine:
        (out / name).parent.mkdir(exist_ok=True)
        (out / name).write_text("half")
    save(built, out)
    assert [name for name in left + mine if (out / name).exists()] == mine


@pytest.mark.slow
def test_figures_and_tables_of_the_users_are_kept(audited, tmp_path):
    built, out = tmp_path / "built", tmp_path / "out"
    shutil.copytree(audited.finished, built, ignore=shutil.ignore_patterns(".state"))
    save(make(tmp_path / "plain", runs=1), out)
    figure = min(built.glob("figures/*.svg")).relative_to(built)
    for name in ("tables/positions.csv", "figures/mine.svg"):
        (out / name).parent.mkdir()
        (out / name).write_text("mine")
    save(built, out)
    (out / figure).write_text("mine")
    save(tmp_path / "plain", out)
    found = [path for kind in ("figures", "tables") for path in out.glob(f"**/{kind}/*")]
    names = {path.relative_to(out).as_posix() for path in found}
    assert names == {"figures/mine.svg", "kept/tables/positions.csv", f"kept/{figure}"}
    assert {path.read_text() for path in found} == {"mine"}


@pytest.mark.slow
def test_the_report_and_tables_use_added_traits(tmp_path):
    out = tmp_path / "out"
    with StandIn() as lab:
        fields = {"instruments": [short_instrument(tmp_path)], "runs": 2}
        polaudit.run(lab.audit_file(tmp_path, list("abcd"), **fields), out, quiet=True)
        (out / "models.csv").write_text("model;access;girth\na;;slim\nb;;slim\nc;;wide\nd;;wide\n")
        audit = lab.audit_file(tmp_path, list("abcd"), report=True, **fields)
        polaudit.run(audit, out, quiet=True)
    assert "girth" in {row["by"] for row in rows(out / "tables/groups.csv")}
    assert "girth" in (out / "report.html").read_text().lower()
    assert polaudit.verify(out).differences == []
