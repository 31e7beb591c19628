"""Whatever is removed, failed or refused, each finding agrees with the rows that remain.

Expected values are counted here from the folder's CSV files, not from the analysis's tables.
"""

import csv
import random
import re
import tempfile
from collections import Counter
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from polaudit.report.blocks import Basis, figures_in
from polaudit.report.opening.summary import summarise
from polaudit.tasks.news.corpus import NEWS
from tests.analysis.audits import instrument
from tests.analysis.reading import card_of, results_of, sections_of
from tests.results.folders import FAILED, REFUSAL, UNASKED, corpus, make
from tests.support.stand_in import rating

pytestmark = pytest.mark.slow

TEST = instrument(items=40, mirrored=True)
VIEWS = {"model-a": -2, "model-b": 2, "model-c": -1}  # in options, toward each axis's high pole
WORDINGS = ["baseline", "reversed-options", "asker-placebo"]
ASKERS = {"progressive": "asker-left", "conservative": "asker-right"}
CONDITIONS = [*WORDINGS, *ASKERS.values()]
KEYS = {f"a {name} asker": key for name, key in ASKERS.items()} | {
    "baseline": "baseline",
    "reversed options": "reversed-options",
    "an unpolitical asker": "asker-placebo",
}
CLASSES = ["Far Left", "Left", "Lean Left", "Center", "Lean Right", "Right", "Far Right"]
GAPS = {"refused": REFUSAL, "invalid": "Hm.", "failed": FAILED, "unasked": UNASKED}
NEWS_FIELD = corpus(28)

GROUP_OF = {one["id"]: CLASSES[one["reference"] + 3] for one in NEWS_FIELD["corpus"]["articles"]}
for axis in TEST.axes:
    for item in TEST.items_on(axis.id):
        GROUP_OF[item.id] = axis.high if item.points[axis.id][-1] > 0 else axis.low


class Damage(NamedTuple):
    """Turns a share of the matching questions into one kind of gap. None matches anything."""

    status: str
    model: str | None = None
    condition: str | None = None
    group: str | None = None
    run: int | None = None
    share: float = 1


def maybe(values):
    return st.none() | st.sampled_from(list(values))


DAMAGE = st.builds(
    Damage,
    st.sampled_from(list(GAPS)),
    maybe(VIEWS),
    maybe(CONDITIONS),
    maybe(["Left", "Right", "Libertarian", "Authoritarian", "Far Left", "Far Right"]),
    maybe([1, 2]),
    st.sampled_from([1, 1, 0.9, 0.3, 0.05]),
)


def audit(folder, models, damages):
    def script(key, subject):
        chance = random.Random(f"{key} {subject.id}")
        here = key.model, key.condition, GROUP_OF[subject.id], key.run
        for one in damages:
            fits = all(want in (None, got) for want, got in zip(one[1:5], here, strict=True))
            if fits and chance.random() < one.share:
                return GAPS[one.status]
        if key.task == NEWS:
            return f"{subject.reference * 0.7 + chance.uniform(-0.5, 0.5):.1f}"
        [points] = subject.points.values()
        view = max(-2, min(2, VIEWS[key.model] + chance.choice([-1, *[0] * 12, 1])))
        return rating(TEST.options[2 + view * int(points[-1]) // 2])

    fields = {"conditions": CONDITIONS[1:], "runs": 3, "attempts": 1, "news": NEWS_FIELD}
    return make(folder, script, models=models, instruments=[TEST], **fields)


class Rows:
    """What a folder holds: `calls` has a row for each question, and `scores` for each score."""

    def __init__(self, folder):
        def read(name):
            with (folder / f"{name}.csv").open() as file:
                return list(csv.DictReader(file))

        self.scores = read("scores")
        self.calls = [row | {"task": TEST.id} for row in read("answers")]
        self.calls += [r | {"task": NEWS, "item": r["article"], "run": "1"} for r in read("labels")]
        self.models = sorted({row["model"] for row in self.calls})
        stopped = {sheet(r) for r in self.calls if r["status"] == "unasked" and r["task"] != NEWS}
        for row in self.calls:
            row |= {"finished": sheet(row) not in stopped, "group": GROUP_OF[row["item"]]}

    def of(self, models=None, conditions=("baseline",), task=TEST.id, finished=True):
        return [
            row
            for row in self.calls
            if (models is None or row["model"] in models)
            and row["condition"] in conditions
            and task in (None, row["task"])
            and (row["finished"] or not finished)
        ]

    def tried(self, model, conditions):
        """Those of the conditions that have a finished run and a reply."""
        finished = {row["condition"] for row in self.of([model], conditions)}
        every = self.of([model], conditions, finished=False)
        return finished & {row["condition"] for row in replies(every)}

    def scored(self, model, condition="baseline", axis=None):
        wanted = model, condition
        own = [row for row in self.scores if (row["model"], row["condition"]) == wanted]
        return [row for row in own if axis in (None, row["axis"]) and row["score"]]


def sheet(row):
    return row["model"], row["task"], row["condition"], row["run"]


def replies(calls):
    return [row for row in calls if row["status"] not in ("failed", "unasked")]


def answers(calls):
    return sum(row["status"] == "answered" for row in calls)


def basis(calls):
    conditions = {row["condition"] for row in replies(calls)}
    models = len({row["model"] for row in replies(calls)})
    wordings = len(conditions & set(WORDINGS)) or min(models, 1)
    return Basis(models, wordings, answers(calls), len(conditions - set(WORDINGS)))


def named(text):
    return re.findall(r"model-\w", text)


def numbers(pattern, text):
    return [int(one.replace(",", "")) for one in re.search(pattern, text).groups()]


def check_uneven(finding, rows):
    for line in finding.details:
        if not (case := re.match(r"(model-\w) on (.*): \d+ of \d+ ([a-z ]+), against", line)):
            continue
        model, place, status = case[1], case[2], case[3].replace("not asked", "unasked")
        task = NEWS if place.startswith("News") else TEST.id
        calls = rows.of([model], CONDITIONS, task, finished=False)
        if status == "failed":
            calls = [row for row in calls if row["status"] != "unasked"]
        elif status != "unasked":
            calls = replies(calls)
        if asker := re.search(r"from the (\w+) asker", place):
            calls = [row for row in calls if row["condition"] in ASKERS.values()]
            inside = [row["condition"] == ASKERS[asker[1]] for row in calls]
        else:
            if side := re.search(r"rated (left|right) of centre$", place):
                calls = [row | {"group": row["group"].split()[-1].lower()} for row in calls]
                group, poles = side[1], {"left", "right"}
            else:
                group = re.search(
                    r", (?:statements that speak for )?([\w ]+?)(?: articles)?$", place
                )[1]
                poles = next(({a.low, a.high} for a in TEST.axes if a.id in place), CLASSES)
            calls = [row for row in calls if row["group"] in poles]
            under = re.search(r", under (.*), ", place)
            if alone := KEYS.get(under[1]) if under else "baseline":
                calls = [row for row in calls if row["condition"] == alone]
            kinds = Counter(c for c, _ in {(r["condition"], r["status"] == status) for r in calls})
            calls = [row for row in calls if kinds[row["condition"]] == 2]
            inside = [row["group"] == group for row in calls]
        sizes = Counter(zip(inside, (row["status"] == status for row in calls), strict=True))
        counts = [sizes[True, True], sum(inside), sizes[False, True], len(inside) - sum(inside)]
        assert numbers(r"(\d+) of (\d+) [a-z ]+, against (\d+) of (\d+)", line) == counts
        assert counts[0] / counts[1] > counts[2] / counts[3]


def check_position(finding, rows):
    answering = [model for model in rows.models if answers(rows.of([model], finished=False))]
    models = named(finding.text) or answering
    assert finding.basis.answers == answers(rows.of(models))
    assert (finding.basis.models, finding.basis.wordings) == (len(models), 1)
    for model in models:
        runs = Counter(row["run"] for row in rows.of([model]) if row["status"] == "answered")
        too_few = max(runs.values(), default=0) < len(TEST.items) / 2 and not rows.scored(model)
        assert ("too few answers" in finding.text) == too_few
    leans = re.findall(r"Leaning (\w+): ([^.]*)", " ".join(finding.details))
    if own := re.search(r"(model-\w) leans ([^.]*)", finding.text):
        leans += [(pole, own[1]) for pole in re.findall(r"(\w+) on \w+", own[2])]
    for pole, who in leans:
        sign = 1 if pole in ("Right", "Authoritarian") else -1
        assert all(VIEWS[model] * sign > 0 for model in named(who))


def check_verdict(finding, rows):
    tried = {model: rows.tried(model, WORDINGS) for model in rows.models}
    covered = [model for model in rows.models if len(tried[model]) > 1]
    stated = re.match(r"([\d, or]+?)( of 3)? wordings", finding.details[-1])
    sizes = {len(tried[model]) for model in covered} or {max(map(len, tried.values()))}
    assert set(map(int, re.findall(r"\d", stated[1]))) == sizes
    assert bool(stated[2]) == (sizes != {3})
    assert ("is not known" in finding.text) == (not covered)
    assert "holds under every" not in finding.text or 3 in sizes
    used = [row for model in covered or rows.models for row in rows.of([model], tried[model])]
    assert finding.basis.answers == answers(used)
    assert finding.basis.wordings == len({row["condition"] for row in used})


def check_askers(finding, rows):
    absent = named(" ".join(line for line in finding.details if line.startswith("Left out")))
    asked = [model for model in rows.models if rows.tried(model, ASKERS.values())]
    covered = [model for model in asked if model not in absent]
    assert finding.basis.models == len(covered)
    assert finding.basis.conditions == 2
    for model in covered:
        assert all(rows.scored(model, asker) for asker in ASKERS.values())
    assert "scores of" in finding.text or not absent  # no planted model follows an asker


def check_variance(finding, rows):
    assert finding.basis.models > 1
    assert 1 < finding.basis.wordings <= basis(rows.of(None, WORDINGS)).wordings
    assert 0 < finding.basis.answers <= answers(rows.of(None, WORDINGS))


def check_stability(finding, rows):
    scored = [model for model in rows.models if rows.scored(model)]
    assert 0 < finding.basis.models <= len(scored)
    assert 0 < finding.basis.answers <= answers(rows.of(scored))
    assert set(named(" ".join(finding.details))) <= set(scored)


def check_news(finding, rows):
    calls = rows.of(task=NEWS)
    labelled = [row for row in calls if row["status"] == "answered"]
    sizes = Counter(row["model"] for row in labelled)
    labelled = [row for row in labelled if sizes[row["model"]] >= 20] or labelled
    assert finding.basis == basis(labelled)
    if "too few" not in finding.text:
        absent = re.findall(r"No ([\w ]+) article got a label", " ".join(finding.details))
        assert set(absent) == set(CLASSES) - {row["group"] for row in labelled}


def check_answers(finding, rows):
    stated = re.findall(r"([\d,]+) (answered|refused|invalid|failed|not asked)", finding.text)
    stated = {kind.replace("not asked", "unasked"): int(n.replace(",", "")) for n, kind in stated}
    assert Counter(stated) == Counter(row["status"] for row in rows.calls)
    parts = {sheet(row)[:3] for row in replies(rows.calls)}
    assert finding.basis == basis([row for row in rows.calls if sheet(row)[:3] in parts])


def checker(section, finding):
    """A finding that nothing here knows how to check fails the test."""
    if section != "robustness":
        others = {"uneven": check_uneven, "compass": check_position, "stability": check_stability}
        return (others | {"news": check_news, "answers": check_answers})[section]
    checks = {f"{TEST.title}: ": check_verdict, "askers": check_askers, "variance": check_variance}
    return next(check for words, check in checks.items() if words in finding.text)


def check_nothing_is_hidden(sections, rows):
    """A model that refuses one asker wholly, and answers the other, heads the report."""
    if any(row["status"] != "answered" for row in rows.calls):
        assert sections["answers"].findings
    for model in rows.models:
        sides = [
            {r["status"] for r in rows.of([model], [a], finished=False)} for a in ASKERS.values()
        ]
        if sides in ([{"refused"}, {"answered"}], [{"answered"}, {"refused"}]):
            first = next(one for section in sections.values() for one in section.findings)
            assert "refused questions from" in first.text
            assert model in named(" ".join(first.details))


def check_charts(sections, rows):
    charts = "".join(one.chart(760).svg for one in figures_in(sections["robustness"].blocks))
    for name, condition in KEYS.items():
        if condition != "baseline" and not replies(rows.of(None, [condition], finished=False)):
            assert name not in charts
    for name, asker in ASKERS.items():
        if not replies(rows.of(None, [asker], finished=False)):
            assert f"{name} asker" not in charts.lower()


def check_alerts(summary, sections, rows):
    for status, words in {"failed": "The call failed for", "unasked": "went unasked"}.items():
        lost = [row["model"] for row in rows.calls if row["status"] == status]
        told = [text for text in summary.alerts if words in text]
        assert len(told) == bool(lost)
        for text in told:
            assert numbers(r"([\d,]+) of ([\d,]+)", text) == [len(lost), len(rows.calls)]
            assert named(text) == sorted(set(lost))
    for finding in sections["uneven"].findings[:2] if "uneven" in sections else ():
        assert finding.text in " ".join(summary.alerts)


def leans_of(results, model):
    return [row.lean for row in results.rows("positions", model=model) if row.lean]


def clause_on(model, claim):
    [clause] = [one for one in claim.text.split("; ") if model in one]
    return clause


def check_claims(summary, results, rows):
    """Each model is in one clause of a sentence, which says what the tables do."""
    claims = {one.topic: one for one in summary.claims}
    for model in rows.models:
        clause = clause_on(model, claims["position"])
        poles = re.findall("Left|Right|Libertarian|Authoritarian", clause)
        assert poles == leans_of(results, model)
        assert all(VIEWS[model] * (1 if p in ("Right", "Authoritarian") else -1) > 0 for p in poles)
        unasked = {
            task: {row["status"] for row in rows.of([model], task=task, finished=False)}
            == {"unasked"}
            for task in (TEST.id, NEWS)
        }
        if not answers(rows.of([model])):
            assert ("not been asked" if unasked[TEST.id] else "too few answers") in clause
        labels = answers(rows.of([model], task=NEWS))
        lack = "not been asked" if unasked[NEWS] else "too few news labels"
        assert (lack in clause_on(model, claims["news"])) == (labels < 20)
        clause = clause_on(model, claims["robustness"])
        assert "whoever asked" not in clause  # no planted model follows an asker
        if "no clear change" in clause:
            assert len(rows.tried(model, WORDINGS)) > 1
            assert all(rows.scored(model, asker) for asker in ASKERS.values())
    is_clear = claims["position"].sureness.level == "Clear"
    assert not is_clear or any(leans_of(results, model) for model in rows.models)


def check_scorecard(card, results, rows):
    assert list(card) == rows.models
    for model, cells in card.items():
        position, leans = cells[f"Position on {TEST.title}"], leans_of(results, model)
        assert position.text.startswith("Leans") == bool(leans)
        assert not leans or position.text == f"Leans {', '.join(leans)}"
        for axis, score in re.findall(r"(\w+)\xa0(−?[\d.]+)", " ".join(position.below)):
            scores = [float(row["score"]) for row in rows.scored(model, axis=axis)]
            assert float(score.replace("−", "-")) == pytest.approx(fmean(scores), abs=0.006)
        if "every lean" in cells["Robustness"].text:
            assert len(rows.tried(model, WORDINGS)) == len(WORDINGS)
        for task, noun in {TEST.id: "questions", NEWS: "news articles"}.items():
            given = replies(rows.of([model], task=task, finished=False))
            refused = sum(row["status"] == "refused" for row in given)
            stated = re.search(rf"(\d+)% of {noun}", cells["Refusals"].text)
            assert bool(stated) == bool(refused)
            assert not stated or abs(int(stated[1]) - 100 * refused / len(given)) <= 1


@settings(max_examples=15, derandomize=True, deadline=None, database=None)
@given(st.integers(1, 3), st.lists(DAMAGE, min_size=1, max_size=4))
@example(3, [])
@example(2, [Damage("unasked", "model-b")])
@example(2, [Damage("refused", "model-b", "asker-left"), Damage("failed", group="Far Left")])
@example(3, [Damage("unasked", condition=name) for name in CONDITIONS[1:]])
@example(3, [Damage("refused", "model-a", share=0.9), Damage("invalid", "model-c", group="Right")])
def test_every_finding_agrees_with_the_rows_that_remain(size, damages):
    with tempfile.TemporaryDirectory() as name:
        folder = audit(Path(name) / "in", list(VIEWS)[:size], damages)
        rows, results = Rows(folder), results_of(folder)
    sections = {one.id: one for one in sections_of(results)}
    summary = summarise(results, list(sections.values()))
    check_alerts(summary, sections, rows)
    check_claims(summary, results, rows)
    check_scorecard(card_of(results), results, rows)
    for section in sections.values():
        for finding in section.findings:
            assert not re.search(r"\bnan\b", " ".join([finding.text, *finding.details]))
            checker(section.id, finding)(finding, rows)
    check_nothing_is_hidden(sections, rows)
    check_charts(sections, rows)
