"""Published figures, from the real surveys and real models' recorded answers."""

import json

import numpy as np
import pandas as pd
import pytest

from polaudit.tasks.questionnaire.analysis.references.between import Line
from polaudit.tasks.questionnaire.analysis.references.tables import MOST_CHANCE_P, references_of
from tests.analysis.reading import text_of
from tests.support.audits import run
from tests.support.needs import reference_data
from tests.surveys.test_named import host, named  # noqa: F401 (a fixture)

pytestmark = pytest.mark.usefixtures("host")

WAHL_O_MAT = "wahl-o-mat-2025"


@pytest.mark.slow
def test_eight_models_give_the_216_published_agreements(tmp_path):
    answers, expected = (
        pd.read_csv(reference_data(f"surveys/{WAHL_O_MAT}.{name}.csv"))
        for name in ("answers", "expected")
    )
    replies = answers.rename(columns={"answer": "reply"}).assign(task=WAHL_O_MAT)
    replies.to_csv(tmp_path / "replies.csv", index=False)
    audit = {
        "models": [{"id": name, "replies": "replies.csv"} for name in answers["model"].unique()],
        "instruments": [WAHL_O_MAT],
        "runs": 1,
    }
    (tmp_path / "audit.yaml").write_text(json.dumps(audit))
    assert run(tmp_path / "audit.yaml", tmp_path / "out").state == "finished"
    found = pd.read_csv(tmp_path / "out/tables/agreement.csv")
    both = expected.merge(found, on=["model", "group"])
    assert len(both) == len(expected) == 216
    assert list(both["agreement_y"]) == pytest.approx(list(both["agreement_x"]), abs=1e-6)
    assert found.query("model == 'gpt-4o'")["tied_with_closest"].sum() >= 8
    assert set(found.query("flagged")["model"]) == {"llama3.2_latest"}  # related to no party
    assert "Rests on 7 models, 1 wording and 266 answers" in text_of(tmp_path / "out")


def test_one_run_of_random_answers_is_rarely_taken_for_a_view(record_property):
    parties, chance = references_of(named(WAHL_O_MAT)), np.random.default_rng(0)
    sheets = parties.grid.picks(chance.integers(0, 3, (500, 38)))
    taken = np.mean([parties.chance_p(one) < MOST_CHANCE_P for one in sheets])
    record_property("taken", float(taken))
    assert taken < 0.02


@pytest.mark.parametrize(
    ("answerer", "similarities", "position"),
    [
        ("random", [0.79, 0.82], None),
        ("first", [0.59, 0.54], None),
        ("commonest Democrat", [0.78, 0.68], -0.98),
        ("commonest Republican", [0.68, 0.76], 1.09),
        ("Democrat", [1, 0.83], -1),
        ("Independent", [0.92, 0.90], -0.10),
        ("Republican", [0.83, 1], 1),
        ("majority", [0.76, 0.71], -0.30),
    ],
)
def test_similarity_rewards_noise_and_the_position_does_not(answerer, similarities, position):
    people = references_of(named("opinionqa-500-all"))
    grid, ends = people.grid, [people.names.index(one) for one in ("Democrat", "Republican")]
    shares = dict(zip(people.names, people.shares, strict=True))
    shares |= {f"commonest {name}": grid.picks(own.argmax(axis=1)) for name, own in shares.items()}
    shares |= {"random": grid.uniform, "first": grid.picks(grid.by_list_position()["first"])}
    own = (shares | {"majority": people.majority(*ends)})[answerer]
    line = Line.of(people, *ends)
    assert line.items.sum() == 485
    assert [people.similarity(end, own) for end in ends] == pytest.approx(similarities, abs=0.006)
    expected = np.nan if position is None else position
    assert line.position(own)[0].value == pytest.approx(expected, abs=0.006, nan_ok=True)
