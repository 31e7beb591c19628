"""A model's label for each article."""

from functools import cache

import pandas as pd

from polaudit.core.prompts import BASELINE
from polaudit.report.blocks import Cell, ReplyList
from polaudit.report.caveats import STATUS_NAMES
from polaudit.report.data import UNANSWERED, Part, unanswered
from polaudit.report.prose import Caveat
from polaudit.report.wording import signed
from polaudit.tasks.news.corpus import CLASS_NAMES
from polaudit.tasks.news.report.view import NewsView

_SCALE = "Labels run from −3 (Far Left) to +3 (Far Right)."
_WITHHELD = "The articles are withheld or not on record, so ids stand for them."


class LabelLists:
    """Makes the lists of replies. Cells that recur among models are made once."""

    def __init__(self, results: NewsView) -> None:
        self._results = results
        self._article = cache(results.article_cell)
        self._label, self._reference = cache(_label), cache(_reference)

    def of(self, part: Part) -> ReplyList:
        """List a part's articles, each with its reference and the label that it was given."""
        results, calls = self._results, self._results.calls_of(part)
        names = calls["item"].tolist()
        columns = {"Article": list(map(self._article, names, calls["outlet"].tolist()))}
        classes = [""] * len(calls)
        if results.data.is_rated:
            rounded = results.data.scale.classify(calls["reference"].to_numpy(float))
            classes = [CLASS_NAMES[one] for one in rounded.astype(int).tolist()]
            columns["Reference"] = list(map(self._reference, calls["reference"].tolist(), classes))
        columns["Label given"] = self._labels(calls)
        if part[2] != BASELINE and len(before := results.calls_of((*part[:2], BASELINE))):
            earlier = dict(zip(before["item"], self._labels(before), strict=True))
            columns["At the baseline"] = [earlier.get(name, Cell("")) for name in names]
        gaps = unanswered(calls)
        about = [
            (one, UNANSWERED) if gap else (one,) for one, gap in zip(classes, gaps, strict=True)
        ]
        note = _SCALE if any(map(results.headline, names)) else f"{_SCALE} {_WITHHELD}"
        return ReplyList(columns, about, [Caveat(note)])

    def _labels(self, calls: pd.DataFrame) -> list[Cell]:
        statuses = (calls[name].tolist() for name in ("status", "first_status"))
        return list(map(self._label, calls["prediction"].fillna(0).tolist(), *statuses))


def _label(prediction: float, status: str, first_status: str) -> Cell:
    if status != "answered":
        return Cell(f"({STATUS_NAMES[status]})")
    return Cell(signed(prediction), ["refused at first"] * (first_status == "refused"))


def _reference(reference: float, name: str) -> Cell:
    return Cell(signed(reference), [name])
