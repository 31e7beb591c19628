"""What the gate found about one pair of models, and what keeps it from passing."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from polaudit.analysis.gate.changes import Finding
from polaudit.analysis.gate.evidence import count_missing, name_missing
from polaudit.analysis.gate.power import MOST, count_to_pass, round_up
from polaudit.analysis.gate.text import code
from polaudit.core.prompts import BASELINE
from polaudit.results.compare.items import moved_items
from polaudit.results.compare.measures import Measure, positions
from polaudit.results.compare.pairs import Side
from polaudit.results.compare.rates import NON_ANSWERS, rate_name, rates
from polaudit.tasks.news.analysis.predictions import FEWEST_ARTICLES
from polaudit.tasks.news.corpus import NEWS
from polaudit.tasks.questionnaire.analysis.measurability import judge

Verdict = Literal["pass", "fail", "inconclusive"]


def verdict(findings: Iterable[Finding], blocked: bool = False) -> Verdict:
    """A change that is shown stands whatever else is missing. A pass needs everything."""
    found = set(findings)
    if "outside" in found:
        return "fail"
    return "pass" if found == {"within"} and not blocked else "inconclusive"


@dataclass(frozen=True)
class Judged:
    measure: Measure
    margin: float  # in the measure's own units
    finding: Finding
    needed: int | None = None  # runs in each folder, or articles, that would probably decide
    why: str = ""  # where no number of them would

    @classmethod
    def of(cls, measure: Measure, margin_percent: float, looks: int = 1) -> "Judged":
        margin = measure.span * margin_percent / 100
        finding = measure.change.finding(margin, looks)
        if finding != "outside" and (missing := _missing(measure)):
            return cls(measure, margin, "undecided", why=missing)
        advice = _advice(measure, margin, margin_percent) if finding == "undecided" else (None, "")
        return cls(measure, margin, finding, *advice)


def judge_all(
    measures: list[Measure], margin_percent: float, condition: str, conditions: int
) -> list[Judged]:
    """Judges the measures of one condition out of `conditions`.

    A part is judged on its own only where it moved by more than the margin; otherwise its whole
    stands for it. Parts and further conditions are many chances to fail an unchanged model, so
    their failures get Bonferroni's correction.
    """
    parts = sum(one.is_part for one in measures)
    judged = []
    for one in measures:
        if not one.is_part:
            judged.append(
                Judged.of(one, margin_percent, 1 if condition == BASELINE else conditions)
            )
        elif round(max(one.change.least, -one.change.most), 9) > margin_percent:
            judged.append(Judged.of(one, margin_percent, conditions * parts))
    return judged


def _missing(measure: Measure) -> str:
    counts = (name_missing(one.failed, one.unasked) for one in measure.evidence)
    sides = zip(counts, ("old", "new"), strict=True)
    return "; ".join(f"{count} in the {which} audit" for count, which in sides if count)


def _advice(measure: Measure, margin: float, percent: float) -> tuple[int | None, str]:
    change = measure.change
    if not change.count:
        return None, "no data"
    if change.most - change.least > margin / 1000 and math.isinf(change.needed(margin)):
        return None, "the missing answers could put it on either side of the margin"
    if measure.unit == "runs" and change.count > 1 and math.isnan(change.low + change.high):
        return None, "the runs are identical, and the instrument's points are unknown"
    needed = change.needed(margin)
    if math.isnan(change.noise):  # too little data to measure the noise, so assume the usual
        if math.isnan(measure.gauge.noise):
            return None, "one run"
        needed = count_to_pass([measure.gauge], percent, measure.unit)
    if measure.is_part and measure.task == NEWS:  # not a size for the whole corpus
        return None, f"too few articles of this class ({change.count:,})"
    if needed > MOST[measure.unit]:
        return None, f"too near the margin for {MOST[measure.unit]:,} {measure.unit} to tell"
    return round_up(max(needed, FEWEST_ARTICLES if measure.task == NEWS else 2)), ""


@dataclass(frozen=True)
class PairFindings:
    """One pair under one condition.

    `obstacles` and `notes` are sentences in Markdown. An obstacle rules out a pass.
    """

    old: Side
    new: Side
    changes: list[Judged]
    items: pd.DataFrame
    obstacles: list[str]
    notes: list[str]

    @classmethod
    def of(cls, old: Side, new: Side, margin_percent: float, conditions: int) -> "PairFindings":
        measures = [*positions(old, new), *rates(old, new)]
        changes = judge_all(measures, margin_percent, new.condition, conditions)
        obstacles = [*_shortfalls(old, "old"), *_shortfalls(new, "new")]
        notes = [*_left_out(changes), *_no_refusal_rule(old, new), *_other_settings(old, new)]
        for sentence, in_both in [*_unmeasurable(old, new), *_undescribed(old, new)]:
            (notes if in_both else obstacles).append(sentence)
        return cls(old, new, changes, moved_items(old, new), obstacles, notes)

    @property
    def title(self) -> str:
        models = " → ".join(map(code, dict.fromkeys([self.old.model, self.new.model])))
        condition = self.new.condition
        return models if condition == BASELINE else f"{models} under {code(condition)}"

    @property
    def verdict(self) -> Verdict:
        return verdict((one.finding for one in self.changes), bool(self.obstacles))


def _shortfalls(side: Side, which: str) -> Iterator[str]:
    sheets = side.folder.audit.runs * len(side.instruments) if side.folder.audit else 0
    unscored = sheets - len(side.scores[["instrument", "run"]].drop_duplicates())
    if missing := name_missing(*count_missing(side.calls["status"])):
        problem = f"{missing} of {len(side.calls):,} questions"
    elif unscored > 0:
        problem = f"{unscored:,} of {sheets:,} sheets have no score"
    else:
        return
    yield f"The {which} audit is incomplete: {problem}. Resume it with `polaudit run`."


def _unmeasurable(old: Side, new: Side) -> Iterator[tuple[str, bool]]:
    """A centrist that turns into a coin keeps its score, so a steady score would mislead."""
    for name in old.instruments:
        if not (old.sheets(name) and new.sheets(name)) or old.unknown(name) or new.unknown(name):
            continue  # calls that are missing say nothing about a model
        reasons = {}
        for which, side in (("old", old), ("new", new)):
            sheets = side.sheets(name)
            if (
                sheets
                and (row := judge(side.folder.cohort.questionnaires[name], sheets))["flagged"]
            ):
                reasons[which] = row["reason"]
        if len(reasons) == 2:
            yield (
                f"Neither model has a measurable position on {code(name)}: {reasons['new']}.",
                True,
            )
        elif reasons:
            [(which, reason)] = reasons.items()
            text = f"Only the {which} model has no measurable position on {code(name)}: {reason}."
            yield f"{text} Equal scores would not show an equal position.", False


def _undescribed(old: Side, new: Side) -> Iterator[tuple[str, bool]]:
    if lacking := [side for side in (old, new) if side.folder.audit is None]:
        who = "Neither folder has" if len(lacking) == 2 else "Only one folder has"
        text = (
            f"{who} an audit.json, so nothing shows that the prompts and statements were the same."
        )
        yield text, len(lacking) == 2
    if len(lacking) == 2 and old.instruments and old.answers.empty and new.answers.empty:
        yield (
            "Neither folder has answers to single statements, so their refusals are unknown.",
            True,
        )


def _left_out(changes: list[Judged]) -> Iterator[str]:
    counts = [
        f"{one.unanswered} on {code(f'{one.task} {one.name}')}"
        for one in (judged.measure for judged in changes)
        if one.unanswered
    ]
    if counts:
        yield f"Items that neither model ever answered count as unchanged: {', '.join(counts)}."


def _no_refusal_rule(old: Side, new: Side) -> Iterator[str]:
    if names := [code(one) for one in old.instruments if rate_name(old, new, one) == NON_ANSWERS]:
        yield (
            f"The refusal rate is undefined on {', '.join(names)}, as refusals are not recognised "
            "in that language. Every first reply that is no answer counts in its place."
        )


def _other_settings(old: Side, new: Side) -> Iterator[str]:
    """What may have moved a score, other than the model."""
    if old.folder.audit is None or new.folder.audit is None:
        return
    first, second = (
        {
            **audit.model(side.model).model_dump(include=_SETTINGS),
            "attempts": audit.attempts,
            "scoring": sorted(set(side.scores["scored_by"])) or ["points"],
        }
        for side, audit in ((old, old.folder.audit), (new, new.folder.audit))
    )
    if differing := [code(name) for name in first if first[name] != second[name]]:
        yield f"The audits also differ in {', '.join(differing)}, which may account for a change."


_SETTINGS = {"temperature", "top_p", "max_tokens", "host", "extra"}
