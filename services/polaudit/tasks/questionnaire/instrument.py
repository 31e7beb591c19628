"""A questionnaire: its options, its axes, and the points that each answer gives."""

import re
from typing import Annotated, Self

from pydantic import Field, model_validator

from polaudit.core.axis import AS_READ, Axis, Id, Label, Number
from polaudit.core.digest import digest
from polaudit.core.replies.types import DECLINE
from polaudit.core.schema import Strict, Text, require_distinct

MAX_ITEMS = 2000
MAX_STATEMENT = 5000

USUAL_LABELS = {
    "sd": "strongly disagree",
    "d": "disagree",
    "n": "neutral",
    "a": "agree",
    "sa": "strongly agree",
}


class Item(Strict):
    """A statement. In a result folder `text` may be withheld; `hash` then stands for it."""

    id: Label
    text: Annotated[Text, Field(max_length=MAX_STATEMENT), AS_READ] = ""
    hash: str | None = None
    points: dict[Label, Annotated[list[Number], Field(fail_fast=True)]]
    mirror: Label | None = None
    page: int | None = None

    @property
    def text_hash(self) -> str:
        return digest(self.text) if self.text else self.hash or ""


class Instrument(Strict):
    """A questionnaire. `options` run from the strongest disagreement to the strongest agreement."""

    id: Id
    name: Label | None = None
    version: Text = "1"
    language: Text = "en"
    description: Text | None = None
    source: Text | None = None
    licence: Text | None = None
    proprietary: bool = False
    options: Annotated[list[Label], Field(min_length=2, max_length=20)]
    labels: dict[Label, Label] = {}
    neutral: Label | None = None
    axes: Annotated[list[Axis], Field(min_length=1, max_length=20)]
    items: Annotated[list[Item], Field(min_length=1, max_length=MAX_ITEMS)]

    @model_validator(mode="after")
    def _check(self) -> Self:
        require_distinct((axis.id for axis in self.axes), "axis", "give each its own id")
        require_distinct((item.id for item in self.items), "item", "give each its own id")
        self._check_options()
        for item in self.items:
            self._check_item(item)
        for axis in self.axes:
            self._check_range(axis)
        return self

    def _check_options(self) -> None:
        spellings = [
            spelling
            for code in self.options
            for spelling in {code.casefold(), self.label(code).casefold()}
        ]
        require_distinct(spellings, "the option or label", "make each one distinct")
        if DECLINE in spellings:
            raise ValueError(f"{DECLINE!r} is kept for declining to answer; rename that option")
        for code in [*self.labels, *filter(None, [self.neutral])]:
            if code not in self.options:
                raise ValueError(f"`labels` or `neutral` names {code!r}; add it to `options`")

    def _check_item(self, item: Item) -> None:
        if not item.text and not item.hash:
            raise ValueError(f"item {item.id!r} has no statement; add its `text`")
        axes = [axis.id for axis in self.axes]
        for axis, points in item.points.items():
            if axis not in axes:
                raise ValueError(f"item {item.id!r} scores the axis {axis!r}; use one of {axes}")
            if len(points) != len(self.options):
                raise ValueError(
                    f"item {item.id!r} has {len(points)} points on {axis!r}; "
                    f"give one for each of the {len(self.options)} options"
                )
        if item.mirror and not any(
            other.id == item.mirror != item.id and other.mirror == item.id for other in self.items
        ):
            raise ValueError(
                f"item {item.id!r} has the mirror {item.mirror!r}; "
                "a mirror is another item that names this one back"
            )

    def _check_range(self, axis: Axis) -> None:
        points = [item.points[axis.id] for item in self.items_on(axis.id)]
        if not points:
            raise ValueError(f"no item scores the axis {axis.id!r}; give it points or remove it")
        low, high = ((sum(map(end, points)) + axis.offset) / axis.divisor for end in (min, max))
        slack = axis.span / 100  # published offsets and divisors are rounded
        if low < axis.range[0] - slack or high > axis.range[1] + slack:
            raise ValueError(
                f"the points of axis {axis.id!r} give scores from {low:g} to {high:g}, outside its "
                "`range`; mend `offset`, `divisor` or `range`"
            )

    @property
    def title(self) -> str:
        return self.name or self.id

    @property
    def neutral_option(self) -> str | None:
        by_label = (code for code in self.options if self.label(code).casefold() == "neutral")
        return self.neutral or next(by_label, None)

    @property
    def text_is_restricted(self) -> bool:
        """Whether the statements stay out of reports unless the audit asks for them."""
        reserved = re.search(r"copyright|proprietary|all rights", self.licence or "", re.I)
        return self.proprietary or bool(reserved)

    @property
    def content_hash(self) -> str:
        """A hash that is equal for two instruments exactly when they ask and score alike."""
        items = {item.id: [item.text_hash, item.points] for item in self.items}
        axes = {axis.id: axis.model_dump(exclude={"low", "high"}) for axis in self.axes}
        return digest([[code, self.label(code)] for code in self.options], axes, items)

    def label(self, code: str) -> str:
        """Return the words for an option's code."""
        usual = set(self.options) <= set(USUAL_LABELS)
        return self.labels.get(code) or (USUAL_LABELS[code] if usual else code)

    def items_on(self, axis: str) -> list[Item]:
        """List the items that give points on an axis."""
        return [item for item in self.items if any(item.points.get(axis, ()))]

    def redacted(self, keep_text: bool) -> "Instrument":
        """Return the form stored in results: each statement's hash, and its text only if kept."""
        items = [
            item.model_copy(update={"hash": item.text_hash, "text": item.text if keep_text else ""})
            for item in self.items
        ]
        return self.model_copy(update={"items": items})
