"""What `verify` and `export` can tell of a folder whose parser and analysis are gone."""

import hashlib
import json

import pandas as pd
import pytest

import polaudit
from tests.released.fixtures import unpack
from tests.support.audits import replies

pytestmark = pytest.mark.slow


def change_cell(folder, name, column, *, with_hash):
    frame = pd.read_csv(folder / name, dtype=str, keep_default_na=False)
    frame.loc[0, column] = "9.87"
    frame.to_csv(folder / name, index=False)
    if with_hash:
        ledger = json.loads((folder / "analysis.json").read_text())
        ledger["made_by_polaudit"][name] = hashlib.sha256((folder / name).read_bytes()).hexdigest()
        (folder / "analysis.json").write_text(json.dumps(ledger))


def test_tampering_is_caught_where_it_can_be_and_the_rest_is_named(tmp_path):
    folder = unpack("finished", tmp_path)
    figure = min(folder.glob("figures/*")).relative_to(folder).as_posix()
    for name in ("report.html", figure):
        (folder / name).write_text("junk")
    change_cell(folder, "tables/anova.csv", "f", with_hash=False)
    change_cell(folder, "tables/positions.csv", "mean", with_hash=True)
    change_cell(folder, "tables/volatility.csv", "sd_norm", with_hash=True)
    result = polaudit.verify(folder)
    named = [one.replace(",", ":").partition(":")[0] for one in result.differences]
    assert named == [figure, "report.html", "tables/anova.csv", "tables/positions.csv"]
    [by_hash] = [note for note in result.notes if "checked only against their hashes" in note]
    assert "volatility.csv" in by_hash


def test_a_checkout_with_crlf_and_a_new_analysis_verify(tmp_path):
    folder = unpack("export", tmp_path)
    for path in folder.rglob("*"):
        if path.is_file() and path.suffix not in (".png", ".pdf"):
            path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert polaudit.verify(folder).differences == []
    polaudit.analyze(folder, out=folder)
    result = polaudit.verify(folder)
    assert result.differences == []
    assert any(note.startswith("Table files recomputed") for note in result.notes)
    assert not (folder / "kept").exists()


def test_an_edited_answer_does_not_follow(tmp_path):
    folder = unpack("hurt", tmp_path)
    calls = replies(folder)
    next(call for call in calls if call["status"] == "answered")["answer"] = "no option"
    (folder / "replies.jsonl").write_text("\n".join(map(json.dumps, calls)))
    assert "status is 'answered', recomputed 'invalid'" in polaudit.verify(folder).differences[0]
