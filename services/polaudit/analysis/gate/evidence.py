"""What a measure rests on in one folder, and the calls that it lacks."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from polaudit.analysis.responses import NO_REPLY
from polaudit.analysis.rows import Calls, among
from polaudit.core.calls import USABLE


class Evidence(NamedTuple):
    """The numbers of runs and answers behind a measure, and of calls without a reply."""

    runs: int = 0
    answers: int = 0
    failed: int = 0
    unasked: int = 0

    @classmethod
    def of_score(cls, calls: Calls, runs: list[str]) -> "Evidence":
        """Count the usable answers of the runs that were scored."""
        status = calls["status"]
        answers = among(status, USABLE) & among(calls["run"], runs)
        return cls(len(runs), int(answers.sum()), *count_missing(status))

    @classmethod
    def of_rate(cls, calls: Calls) -> "Evidence":
        """Count first replies of any kind, as a rate is a share of those."""
        status = calls["first_status"]
        runs = calls["run"][~among(status, NO_REPLY)]
        return cls(len(set(runs)), len(runs), *count_missing(status))


def count_missing(statuses: Iterable[str]) -> tuple[int, int]:
    """Count the calls that failed, and those that were not made."""
    counts = Counter(statuses)
    return counts["failed"], counts["unasked"]


def name_missing(failed: int, unasked: int) -> str:
    """Write "2 failed and 5 unasked", or "" if none is missing."""
    counts = {"failed": failed, "unasked": unasked}
    return " and ".join(f"{count:,} {kind}" for kind, count in counts.items() if count)
