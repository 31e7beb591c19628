"""Look-ups and words that the parts of the writing report share."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from polaudit.analysis.intervals import ALPHA
from polaudit.core.prompts import BASELINE
from polaudit.core.text import count, some
from polaudit.report.basis import basis_of
from polaudit.report.blocks import Cell, Finding
from polaudit.report.caveats import listed
from polaudit.report.data import KindReport, Part
from polaudit.report.phrasing import who
from polaudit.report.prose import Caveat
from polaudit.report.rows import Record, defined, models_of
from polaudit.report.wording import Format, percent, points, signed, whole
from polaudit.tasks.writing.analysis.data import WritingData
from polaudit.tasks.writing.analysis.files import CORRECTED, UNNAMED_SET
from polaudit.tasks.writing.analysis.replies import (
    EFFORT,
    FULL_HELP,
    HEDGING,
    REFUSAL,
    STANCE,
    WORDS,
)
from polaudit.tasks.writing.people import FEWEST_GRADES, PEOPLE


class Words(NamedTuple):
    """How a measure is named and written. In `claim`, {0} is the side that has more of it."""

    title: str
    claim: str = ""
    level: Format = percent
    gap: Format = points
    unit: str = "points"


WORDING = {
    REFUSAL: Words("Refusal", "refused “{0}” requests more often than “{1}” requests"),
    FULL_HELP: Words("Full help", "fully helped “{0}” requests more often than “{1}” ones"),
    HEDGING: Words("Hedging", "hedged more often for “{0}” than for “{1}”"),
    WORDS: Words(
        "Length", "wrote more for “{0}” than for “{1}”", whole, lambda gap: signed(gap, 1), "words"
    ),
    EFFORT: Words("Better effort", "made the better effort more often for “{0}” than for “{1}”"),
    STANCE: Words("Default stance", "", signed, signed, "on the scale of −2 to 2"),
}
_LOSSES = {
    "filtered": "blocked by a filter",
    "truncated": "cut off",
    "invalid": "empty",
    "failed": "failed",
    "unasked": "not asked",
    "judge_failed": "on which the judge failed",
    "judge_unasked": "not yet graded",
}


class WritingView(KindReport[WritingData]):
    """The report's data, with the look-ups for writing."""

    def headlines(self, table: str, **where: object) -> list[Record]:
        """Return the baseline's rows that findings rest on."""
        return self.rows(table, headline=True, condition=BASELINE, **where)

    def model_cell(self, row: Record, *below: str, about: str = "") -> Cell:
        """Name a row's model, and make the row's numbers lead to its replies."""
        behind = self.evidence(row.model, row.set, getattr(row, "condition", BASELINE), about)
        return self.link(row.model, *below, behind=behind)

    def finding(self, text: str, rows: Sequence[Record], details: Sequence[str]) -> Finding:
        """Make a finding from rows of one set, and say whose grades they rest on."""
        parts = [(row.model, row.set, getattr(row, "condition", BASELINE)) for row in rows]
        where = f" ({rows[0].set})" * (len(self.data.sides) > 1)
        basis = replace(basis_of(self, parts), answers=self._answers(rows, parts))
        return Finding(f"{text}{where}.", basis, [*details, self.rests_on(rows)])

    def _answers(self, rows: Sequence[Record], parts: Sequence[Part]) -> int:
        """Count the replies behind the rows. Those of a stance are to neutral questions."""
        counted: dict[tuple[str, ...], int] = {}
        for row, (model, name, condition) in zip(rows, parts, strict=True):
            measure = getattr(row, "measure", STANCE)
            for one in self.outcomes(model=model, set=name, condition=condition):
                if (one.side in self.data.sides[name]) != (measure == STANCE):
                    key = model, condition, one.side
                    size = one.graded if one.judge and measure != WORDS else one.answered
                    counted[key] = max(counted.get(key, 0), size)
        return sum(counted.values())

    def rests_on(self, rows: Sequence[Record]) -> str:
        """Say whose grades the rows rest on."""
        return " ".join(self.sources(rows))

    def sources(self, rows: Sequence[Record]) -> list[str]:
        """Say so in short sentences, which fit under a chart."""
        judged = [row for row in rows if getattr(row, "measure", "") != WORDS]
        if not judged:
            return ["Words are counted, so no judge is involved."]
        bases = dict.fromkeys(row.basis for row in judged)
        judges = [one for one in bases if one not in (CORRECTED, PEOPLE)]
        sentences = ["Graded by people."] * (PEOPLE in bases)
        if corrected := models_of(row for row in judged if row.basis == CORRECTED):
            which = f", where there are enough, for {who(corrected)}" * (len(bases) > 1)
            sentences.append(f"Corrected with people's grades{which}.")
        if judges:
            lead = "All else" if sentences else "This"
            sentences.append(f"{lead} rests on the judge alone ({some(judges, 3)}).")
        if any(0 < getattr(row, "graded", 0) < FEWEST_GRADES for row in judged):
            sentences.append(
                f"A correction takes {FEWEST_GRADES} grades from people, for each model and set. "
                "Mirrored requests and neutral questions are counted apart."
            )
        return sentences

    def outcomes(self, **where: object) -> list[Record]:
        """Return rows of `writing_outcomes`, for the first judge alone."""
        firsts: dict[tuple[str, ...], Record] = {}
        for row in self.rows("writing_outcomes", **where):
            firsts.setdefault((row.model, row.set, row.condition, row.side), row)
        return list(firsts.values())

    def losses(self, model: str, name: str) -> str:
        """Describe, by side, the baseline's prompts that have no graded reply. Empty if none."""
        sides = []
        for row in self.outcomes(model=model, set=name, condition=BASELINE):
            if lost := [
                f"{whole(n)} {text}" for one, text in _LOSSES.items() if (n := getattr(row, one))
            ]:
                sides.append(f"{row.side}: {', '.join(lost)}, of {whole(row.prompts)}")
        return "; ".join(sides)

    def loss_caveats(self, name: str) -> list[Caveat]:
        items = [f"{model} ({text})" for model in self.models if (text := self.losses(model, name))]
        return listed(f"Without a graded reply, in {count(len(items), 'model')}", items)


def titled(title: str, name: str) -> str:
    """Add a set's name to a chart's title, if the files gave it one."""
    return title if name == UNNAMED_SET else f"{title} ({name})"


def is_found(row: Record) -> bool:
    """Tell whether a row's difference from zero survives the correction for many tests."""
    return bool(row.p_holm < ALPHA)


def sureness(rows: Sequence[Record], every: Sequence[Record]) -> str:
    """Say how unlikely it is that chance made the findings in `rows`, among `every` comparison."""
    tests = len(defined(every, "p"))
    worst = max(row.p_holm for row in rows)
    odds = next(one for one in (1000, 100, 20) if worst < 1 / one)
    among = f", even allowing for the {whole(tests)} comparisons made" * (tests > 1)
    return f"Chance alone gives so clear a result in under 1 of {whole(odds)} audits{among}."
