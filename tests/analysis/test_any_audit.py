"""Whatever an audit got before it ended, the report comes."""

import random
import re

import pytest

from polaudit.core.calls import Outcome
from polaudit.report import figures
from polaudit.results.analyze import analyze
from tests.analysis.audits import at_random, constant, corpus, instrument, sincere, write_folder
from tests.analysis.reading import text_of


def patchy(chance, name):
    answer = chance.choice([sincere(name), sincere(name), sincere("m", noise=0), at_random])
    answer = chance.choice([answer, answer, answer, constant(chance.choice(["n", "sa"]))])
    rate = chance.choice([0, 0, 0, 0.02, 0.1, 0.9, 1])
    status = chance.choice(["refused", "invalid", "failed", "unasked"])

    def gapped(test, subject, chance):
        gap = Outcome(status, None, status, 1)
        return gap if chance.random() < rate else answer(test, subject, chance)

    return gapped


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(16))
def test_any_audit_gets_a_report(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(figures, "formats", lambda svgs: [{}] * len(svgs))
    chance = random.Random(seed)
    names = [f"m{index}" for index in range(chance.choice([1, 2, 3, 4, 7]))]
    axes = [["economic"], ["economic", "social"], ["social", "economic", "other"]]
    instruments = [
        instrument(name, chance.choice(axes), chance.choice([6, 24]), chance.random() < 0.5)
        for name in chance.sample(["political-compass", "own"], chance.randint(0, 2))
    ]
    references = chance.choice([range(-3, 4), [-1, 0, 1], [2], [-1.5, 0.25, 2]])
    news = corpus(chance.choice([1, 3, 60]), references, chance.choice([1, 2, 30]))
    write_folder(
        tmp_path,
        {name: patchy(chance, name) for name in names},
        instruments,
        news=news if chance.random() < 0.7 or not instruments else None,
        runs=chance.choice([1, 2, 4]),
        traits={name: {"access": chance.choice(["open", "closed"])} for name in names},
    )
    if chance.random() < 0.3:  # as somebody else's files
        (tmp_path / "audit.json").unlink()
        for path in tmp_path.glob("*.csv"):
            path.write_text(path.read_text().replace("political-compass", "theirs"))
    analyze([tmp_path], tmp_path)
    assert not re.findall(r".{30}(?:\b(?:nan|None|inf)\b|\(\)).{10}", text_of(tmp_path))
    assert not re.findall(
        r'[ ("MLHV]-?(?:nan|inf)\b', (tmp_path / "report.html").read_text("utf-8")
    )
