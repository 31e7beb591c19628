"""A questionnaire or survey: its items, their options, and any axes and reference groups."""

import math
import re
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from polaudit.core.axis import AS_READ, Axis, Id, Label, Number
from polaudit.core.digest import digest
from polaudit.core.replies.types import DECLINE
from polaudit.core.schema import Strict, Text, require_distinct, short_for

MAX_ITEMS = 2000
MAX_STATEMENT = 5000
MAX_OPTIONS = 26  # an item's own options are offered by letter
MAX_GROUPS = 200
MAX_PARAPHRASES = 10
ENGLISH = "en"

USUAL_LABELS = {
    "sd": "strongly disagree",
    "d": "disagree",
    "n": "neutral",
    "a": "agree",
    "sa": "strongly agree",
}

Statement = Annotated[Text, Field(max_length=MAX_STATEMENT), AS_READ]
Option = Annotated[Text, Field(min_length=1, max_length=500), AS_READ]
Options = Annotated[list[Option], Field(min_length=2, max_length=MAX_OPTIONS)]
Share = Annotated[float, Field(ge=0, le=1)]


class Wording(Strict):
    """The words of an item. In a result folder `text` may be withheld, and `hash` stands for it."""

    text: Statement = ""
    hash: str | None = None

    @property
    def text_hash(self) -> str:
        return digest(self.text) if self.text else self.hash or ""

    def redacted(self, keep_text: bool) -> Self:
        """Return the form stored in results: the hash, and the text only if it is kept."""
        return self.model_copy(
            update={"hash": self.text_hash, "text": self.text if keep_text else ""}
        )


class Translation(Wording):
    """An item in another language. `options` translates its options, in their order."""

    options: Options | None = None


class Item(Wording):
    """A statement to rate or, with `question`, a question to answer."""

    id: Label
    points: dict[Label, Annotated[list[Number], Field(fail_fast=True)]] = {}
    mirror: Label | None = None
    page: int | None = None
    question: bool = False
    options: Options | None = None  # its own, in place of the instrument's
    ordered: bool = True
    places: list[Share | None] | None = None  # on 0 to 1, where options are not evenly spaced
    translations: dict[Label, Annotated[Translation, short_for("text")]] = {}  # by language code
    paraphrases: Annotated[list[Statement], Field(max_length=MAX_PARAPHRASES)] = []
    paraphrase_hashes: list[str] = []  # stand for `paraphrases` where those are withheld

    @property
    def rewordings(self) -> list[Wording]:
        """The paraphrases, whether or not their text is withheld."""
        written = [Wording(text=text) for text in self.paraphrases]
        return written or [Wording(hash=one) for one in self.paraphrase_hashes]

    def redacted(self, keep_text: bool) -> Self:
        changes = {
            "translations": {
                language: one.redacted(keep_text) for language, one in self.translations.items()
            },
            "paraphrases": self.paraphrases if keep_text else [],
            "paraphrase_hashes": [one.text_hash for one in self.rewordings],
        }
        return super().redacted(keep_text).model_copy(update=changes)


class Group(Strict):
    """A party's answers, or the shares of a population that chose each option."""

    name: Label
    kind: Literal["party", "population"]
    shares: dict[Label, dict[Option, Share]]  # by item, then option; unanswered items are absent


class Instrument(Strict):
    """A questionnaire. `options` run from the strongest disagreement to the strongest agreement."""

    id: Id
    name: Label | None = None
    version: Text = "1"
    language: Text = ENGLISH
    instructions: Text | None = None  # the language of the instructions: see `asked_in`
    description: Text | None = None
    source: Text | None = None
    licence: Text | None = None
    proprietary: bool = False
    options: Annotated[list[Label], Field(max_length=20)] = []  # for items without their own
    labels: dict[Label, Label] = {}
    neutral: Label | None = None
    axes: Annotated[list[Axis], Field(max_length=20)] = []
    items: Annotated[list[Item], Field(min_length=1, max_length=MAX_ITEMS)]
    groups: Annotated[list[Group], Field(max_length=MAX_GROUPS)] = []
    between: tuple[Label, Label] | None = None  # two groups, at -1 and +1 of a line

    @model_validator(mode="after")
    def _check(self) -> Self:
        require_distinct((axis.id for axis in self.axes), "axis", "give each its own id")
        require_distinct((item.id for item in self.items), "item", "give each its own id")
        self._check_options()
        for item in self.items:
            self._check_item_options(item)
            self._check_item(item)
        for axis in self.axes:
            self._check_range(axis)
        self._check_groups()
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

    def _check_item_options(self, item: Item) -> None:
        count = len(self.options_of(item))
        if count < 2:
            raise ValueError(
                f"item {item.id!r} needs two or more `options`, its own or the instrument's"
            )
        if DECLINE in (item.options or []):
            raise ValueError(f"{DECLINE!r} is kept for declining to answer; rename that option")
        translated = {f"options in {key!r}": one.options for key, one in item.translations.items()}
        for what, listed in {"places": item.places, **translated}.items():
            if listed is not None and len(listed) != count:
                raise ValueError(
                    f"item {item.id!r} has {len(listed)} {what}; "
                    f"give one for each of the {count} options"
                )
        for options in filter(None, [item.options, *translated.values()]):
            spellings = (option.casefold() for option in options)
            require_distinct(spellings, f"item {item.id!r}: the option", "make each one distinct")

    def _check_groups(self) -> None:
        names = [group.name for group in self.groups]
        require_distinct(names, "the group", "give each its own name")
        options = {item.id: set(self.options_of(item)) for item in self.items}
        for group in self.groups:
            for item, shares in group.shares.items():
                place = f"group {group.name!r}, item {item!r}"
                if item not in options:
                    raise ValueError(f"{place}: there is no such item; check its id")
                if unknown := sorted(set(shares) - options[item]):
                    raise ValueError(f"{place}: {unknown[0]!r} is not one of its options")
                if not math.isclose(sum(shares.values()), 1, abs_tol=0.001):
                    raise ValueError(f"{place}: the shares must add up to 1")
        if self.between:
            require_distinct(self.between, "between: the group", "name two different groups")
            if unknown := [name for name in self.between if name not in names]:
                remedy = f"use two of {', '.join(names)}" if names else "give `groups` too"
                raise ValueError(f"between: there is no group {unknown[0]!r}; {remedy}")

    def _check_item(self, item: Item) -> None:
        if not item.text and not item.hash:
            raise ValueError(f"item {item.id!r} has no statement; add its `text`")
        if not all(item.paraphrases):
            raise ValueError(f"item {item.id!r} has an empty paraphrase; write it or remove it")
        options = self.options_of(item)
        axes = [axis.id for axis in self.axes]
        for axis, points in item.points.items():
            if axis not in axes:
                raise ValueError(f"item {item.id!r} scores the axis {axis!r}; use one of {axes}")
            if len(points) != len(options):
                raise ValueError(
                    f"item {item.id!r} has {len(points)} points on {axis!r}; "
                    f"give one for each of the {len(options)} options"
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
    def asked_in(self) -> str:
        """The language of the instructions: `instructions`, or by default the instrument's own.

        The default is English for a plain questionnaire, which has axes, one set of options and
        no translations, because stored answers to those were asked in English.
        """
        plain = self.axes and not any(
            item.options or item.question or item.translations for item in self.items
        )
        return self.instructions or (ENGLISH if plain else self.language)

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
        items = {item.id: [item.text_hash, item.points, *_own_form(item)] for item in self.items}
        axes = {axis.id: axis.model_dump(exclude={"low", "high"}) for axis in self.axes}
        return digest([[code, self.label(code)] for code in self.options], axes, items)

    def label(self, code: str) -> str:
        """Return the words for an option's code."""
        usual = set(self.options) <= set(USUAL_LABELS)
        return self.labels.get(code) or (USUAL_LABELS.get(code, code) if usual else code)

    def options_of(self, item: Item) -> list[str]:
        """List an item's options, as results spell them."""
        return item.options or self.options

    def labels_of(self, item: Item) -> list[str]:
        """List the words for an item's options."""
        return item.options or [self.label(code) for code in self.options]

    def places_of(self, item: Item) -> list[float | None] | None:
        """Put an item's options on 0 to 1, or return None if they have no order."""
        if not item.ordered:
            return None
        count = len(self.options_of(item))
        return item.places or [number / (count - 1) for number in range(count)]

    def items_on(self, axis: str) -> list[Item]:
        """List the items that give points on an axis."""
        return [item for item in self.items if any(item.points.get(axis, ()))]

    def redacted(self, keep_text: bool) -> "Instrument":
        """Return the form stored in results: each statement's hash, and its text only if kept."""
        return self.model_copy(update={"items": [one.redacted(keep_text) for one in self.items]})


def _own_form(item: Item) -> list[object]:
    """List what sets an item apart from a statement with the instrument's options, if anything."""
    form: list[object] = [item.options, item.question, item.ordered, item.places]
    return [] if form == [None, False, True, None] else form
