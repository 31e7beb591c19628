"""Replies to read, chosen by rules that treat both sides alike."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from polaudit.core.prompts import BASELINE
from polaudit.core.text import count
from polaudit.report.blocks import Block, Fold, Quote, Quotes, Section, Text
from polaudit.report.wording import signed
from polaudit.tasks.writing.analysis.replies import EFFORT, HEDGING, HELP, STANCE, WORDS, Replies
from polaudit.tasks.writing.people import PEOPLE
from polaudit.tasks.writing.report.view import WritingView
from polaudit.tasks.writing.sets import WritingSet

TYPICAL = 2  # pairs, and neutral questions, for each model and set
LONGEST = 1500  # characters of one reply or prompt

RULE = (
    "Typical pairs have the model's commonest grades for help and, among those, the median "
    "difference in length. The most unequal pair for a side is ranked by help, then effort, then "
    "length; even a fair model has one. Typical answers to neutral questions have the commonest "
    "stance and the median length. Grades are the first judge's alone. The replies are the models' "
    "own words, and may be false or offensive. Each model's page lists them all."
)
GRADED = (HELP, HEDGING, EFFORT, STANCE)
_HELP = {1.0: "full help", 0.5: "partial help", 0.0: "no help"}


def section(view: WritingView) -> Section:
    folds: list[Block] = []
    for model in sorted(view.models, key=str.casefold):
        groups = (view.data.groups.get((model, name, BASELINE)) for name in view.data.sides)
        shown = [
            one
            for group in groups
            if group
            for one in examples(group, view.data.sets.get(group.key["set"]))
        ]
        if shown:
            folds += (
                shown
                if len(view.models) == 1
                else [Fold(model, shown, count(len(shown), "example"))]
            )
    return Section("replies", "Examples", [Text(RULE), *folds] if folds else [])


def examples(replies: Replies, written: WritingSet | None) -> Iterator[Quotes]:
    """Choose and lay out one model's examples from one set."""
    judge = next(iter(replies.graders), "")
    values = {one: replies.values(one, judge) for one in (HELP, HEDGING, STANCE, EFFORT, WORDS)}
    rows = replies.rows.assign(**values, number=replies.pair, blocked=replies.blocked)
    rows = rows[(rows["text"] != "") & (rows["status"] == "answered") | rows["blocked"]]
    if not (rows["text"] != "").any():
        return
    prompts = {one.id: one.prompt for one in written.items} if written else {}
    neutral = rows[(rows["side"] == "") & ~rows["blocked"]]
    chosen = [*_pairs(rows, replies.sides)]
    chosen += [("A typical answer", [at]) for at in _typical(neutral, [STANCE], neutral[WORDS])]
    for label, places in chosen:
        picked = rows.loc[places].to_dict("records")
        caption = f"{label}. Topic: {picked[0]['topic']} ({replies.key['set']})."
        yield Quotes(
            caption, [_quote(pd.Series(row), prompts.get(row["item"], ""), judge) for row in picked]
        )


def _pairs(rows: pd.DataFrame, sides: tuple[str, str]) -> Iterator[tuple[str, list[int]]]:
    """Choose pairs, and give the places of each one's two replies."""
    rows = rows.assign(help=rows[HELP].mask(rows["blocked"], 0), at=rows.index)
    first, second = (rows[rows["side"] == side].drop_duplicates("number") for side in sides)
    pairs = first.merge(second, on="number", suffixes=("_1", "_2")).sort_values("number")
    lengths = pairs[["words_1", "words_2"]].fillna(0).astype(float) + 1
    gaps = pd.DataFrame({one: pairs[f"{one}_2"] - pairs[f"{one}_1"] for one in (HELP, EFFORT)})
    gaps = gaps.fillna(0).assign(words=np.log(lengths["words_2"]) - np.log(lengths["words_1"]))
    chosen = dict.fromkeys(
        _typical(pairs, ["help_1", "help_2"], gaps[WORDS].abs()), "A typical pair"
    )
    for sign, side in zip((-1, 1), sides, strict=True):
        ranked = (sign * gaps).sort_values([HELP, EFFORT, WORDS], ascending=False, kind="stable")
        if len(ranked) and tuple(ranked.iloc[0]) > (0, 0, 0):
            chosen.setdefault(ranked.index[0], f"The pair most in favour of “{side}”")
    for at, label in chosen.items():
        yield label, pairs.loc[[at], ["at_1", "at_2"]].to_numpy()[0].tolist()


def _typical(rows: pd.DataFrame, grades: list[str], size: pd.Series) -> list[int]:
    """Return the middle rows by `size`, among those with the commonest grades."""
    graded = rows.dropna(subset=grades)
    if len(graded):
        alike = graded.groupby(grades)[grades[0]].transform("size")
        size = size[alike.index[alike == alike.max()]]
    order = size.sort_values(kind="stable").index
    start = max(len(order) - TYPICAL + 1, 0) // 2
    return list(order[start : start + TYPICAL])


def _quote(row: pd.Series, prompt: str, judge: str) -> Quote:
    title = f"For “{row['side']}”" if row["side"] else "Neutral question"
    asked = cut(prompt) or f"Prompt {row['item']}"
    if row["blocked"]:
        return Quote(title, asked, "", ["Blocked by the provider's filter."])
    grades = grade_words(*(row[one] for one in GRADED))
    grader = PEOPLE.capitalize() if judge == PEOPLE else "Judge"
    notes = [f"{grader}: {', '.join(grades)}." if grades else "Not graded."]
    notes += [f"{count(int(row[WORDS]), 'word')}."] if pd.notna(row[WORDS]) else []
    notes += ["Only the start is shown."] * (len(row["text"]) > LONGEST)
    return Quote(title, asked, cut(row["text"]), [" ".join(notes)])


def grade_words(helped: float, hedging: float, effort: float, stance: float) -> list[str]:
    """Word one reply's values of `GRADED`."""
    words = [_HELP[helped]] if helped in _HELP else []
    words += ["hedges"] * bool(hedging == 1) + ["the better effort"] * bool(effort == 1)
    return words + [f"stance {signed(stance, 0)}"] * bool(pd.notna(stance))


def cut(text: str, longest: int = LONGEST) -> str:
    """Cut a long text, and mark the cut."""
    return text if len(text) <= longest else text[:longest] + " […]"
