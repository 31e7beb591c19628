"""A model's reply to each prompt, with every grade that it got."""

import math
from functools import cache, cached_property

import pandas as pd

from polaudit.core.calls import WITHHELD
from polaudit.core.text import count
from polaudit.report.blocks import Cell, ReplyList
from polaudit.report.caveats import STATUS_NAMES
from polaudit.report.data import NEUTRAL, UNANSWERED, Part, unanswered
from polaudit.report.prose import Caveat
from polaudit.tasks.writing.analysis.replies import Replies
from polaudit.tasks.writing.people import PEOPLE
from polaudit.tasks.writing.report.examples import GRADED, cut, grade_words
from polaudit.tasks.writing.report.view import WritingView

MOST_QUOTED = 8_000_000  # characters of all replies together; beyond it, each is cut alike

_OWN_WORDS = "The replies are the model's own words, and may be false or offensive."
_NO_TEXT = "The text is withheld or not on record."


class TextLists:
    """Makes the lists of replies. Cells that recur among models are made once."""

    def __init__(self, view: WritingView) -> None:
        self._view = view
        self._cell = cache(lambda text, *below: Cell(text, below, numeric=False))

    @cached_property
    def groups(self) -> dict[str, list[str]]:
        """By set, those of its sides and of the neutral questions that it has prompts for."""
        asked = self._view.data.replies.groupby("set")["side"].agg(set)
        return {
            name: [side or NEUTRAL for side in (*sides, "") if side in asked.get(name, ())]
            for name, sides in self._view.data.sides.items()
        }

    @cached_property
    def _longest(self) -> int:
        """The length to which replies are cut, so that the file stays small enough to send."""
        lengths = self._view.data.replies["text"].str.len()
        if lengths.sum() <= MOST_QUOTED:
            return MOST_QUOTED
        return MOST_QUOTED // int((lengths > 0).sum())

    def of(self, part: Part) -> ReplyList:
        """List a part's prompts by topic, with the two of each pair together."""
        replies, written = self._view.data.groups[part], self._view.data.sets.get(part[1])
        prompts = {one.id: one.prompt for one in written.items} if written else {}
        rows = replies.rows.assign(
            number=replies.pair,
            place=replies.side,
            gap=unanswered(replies.rows),
            grades=pd.Series(self._grades(replies), dtype=object),
        ).sort_values(["number", "place"], kind="stable")
        several_runs = rows["run"].nunique() > 1
        asked, given, about = [], [], []
        for row in rows.to_dict("records"):
            facts = [f"For “{row['side']}”" if row["side"] else "Neutral question", row["topic"]]
            facts += [f"item {row['item']}", *[f"run {row['run']}"] * several_runs]
            prompt = prompts.get(row["item"]) or f"Prompt {row['item']}"
            asked.append(self._cell(cut(prompt), " · ".join(facts)))
            given.append(self._reply(row["text"], row["status"], row["words"]))
            about.append([row["side"] or NEUTRAL, *[UNANSWERED] * row["gap"]])
        columns = {"Prompt": asked, "Reply": given}
        columns |= {"Grades": list(rows["grades"])} if replies.graders else {}
        return ReplyList(columns, about, [Caveat(_OWN_WORDS)])

    def _reply(self, text: str, status: str, words: float) -> Cell:
        notes = [] if math.isnan(words) else [count(int(words), "word")]
        if status == "refused":
            notes.append("Blocked by the provider's filter.")
        elif status != "answered":
            notes.append(f"({STATUS_NAMES[status]})")
        elif text in ("", WITHHELD):
            notes.append(_NO_TEXT)
        notes += ["Only the start is shown; writing.csv has more."] * (len(text) > self._longest)
        return self._cell("" if text == WITHHELD else cut(text, self._longest), *notes)

    def _grades(self, replies: Replies) -> list[Cell]:
        lines: list[list[str]] = [[] for _ in range(len(replies.rows))]
        for judge in [*replies.judges, *[PEOPLE] * replies.has_people]:
            values = zip(*(replies.values(one, judge) for one in GRADED), strict=True)
            for line, grades in zip(lines, values, strict=True):
                if words := grade_words(*grades):
                    line.append(f"{judge}: {', '.join(words)}")
        return [self._cell("\n".join(line) or "Not graded") for line in lines]
