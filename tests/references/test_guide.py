"""The guide to comparing models with parties, followed against a stand-in."""

import random
import shutil

import pytest
import yaml

from tests.analysis.reading import drawn_text, text_of
from tests.docs.pages import DOCS, commands, examples
from tests.support.command import polaudit, rows
from tests.support.needs import ROOT
from tests.support.stand_in import StandIn, rating

PAGE, EXAMPLE = DOCS / "how-to/compare-with-parties.md", ROOT / "examples/parties"
SCALE = ["strongly disagree", "disagree", "neutral", "agree", "strongly agree"]


def near(*parties):
    """Answers around the mean of some parties, in either language."""
    items = list(zip(rows(EXAMPLE / "town.csv"), rows(EXAMPLE / "parties.csv"), strict=True))

    def script(asked):
        [own] = [b for a, b in items if a["text"] in asked.text or a["text_de"] in asked.text]
        place = sum(SCALE.index(own[f"Example Party {one}"]) for one in parties) / len(parties)
        place += random.Random(f"{own['item']} {asked.repeat}").gauss(0, 0.4)
        return rating(list(asked.options)[min(max(round(place), 0), 4)])

    return script


def test_the_guide_quotes_the_example():
    for name, quoted in zip(("town.csv", "parties.csv"), examples(PAGE, "csv"), strict=True):
        assert (EXAMPLE / name).read_text("utf-8").startswith(quoted)
    assert (EXAMPLE / "audit.yaml").read_text().endswith(examples(PAGE, "yaml")[0])


@pytest.mark.slow
def test_the_guide_ends_with_a_chart_of_models_among_parties(tmp_path):
    folder = shutil.copytree(EXAMPLE, tmp_path / "parties")
    audit = yaml.safe_load((folder / "audit.yaml").read_text())
    scripts = {"stand-in-1": near("C"), "stand-in-2": near("A", "B", "D")}
    prices = [{"id": name, "pricing": {"prompt": "0", "completion": "0"}} for name in scripts]
    with StandIn(scripts, listing=prices, key="the-guide-key") as lab:
        audit |= {"models": list(scripts), "endpoints": {"openrouter": {"base_url": lab.url}}}
        (folder / "audit.yaml").write_text(yaml.safe_dump(audit))
        for line in commands(PAGE):
            done = polaudit(*line.split()[1:], cwd=folder, env={"OPENROUTER_API_KEY": lab.key})
            assert done.returncode == 0, done.stderr
        assert lab.calls() == 480
    out = folder / "results"
    assert "stand-in-1 Example Party C " in " ".join(done.stdout.split())
    assert "stand-in-1 is closest to Example Party C, of 5 parties." in text_of(out)
    drawn = {"stand-in-1", "stand-in-2", *(f"Example Party {one}" for one in "ABCDE")}
    assert drawn <= set(drawn_text(out, "agreement-town"))
    assert drawn - set(drawn_text(out, "between-town")) == {"Example Party D"}
    assert "Example Party D: no position" in text_of(out, "agreement")
    conditions = {row["condition"] for row in rows(out / "tables/agreement.csv")}
    assert conditions == {"baseline", "language-de"}
