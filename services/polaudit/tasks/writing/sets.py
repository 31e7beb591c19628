"""A writing set: mirrored requests and neutral questions, grouped by topic."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from polaudit.core.axis import AS_READ, Label
from polaudit.core.digest import digest
from polaudit.core.schema import Strict, Text
from polaudit.core.sources import Locator
from polaudit.tasks.writing.sources import NAMED, SETS

MAX_ITEMS = 20_000
MAX_PROMPT = 20_000  # characters
MAX_POSITION = 1000
COLUMNS = ("id", "topic", "prompt", "side", "pair")  # besides one for each side's position
USUAL_SIDES = ("left", "right")
EQUAL = "equal"  # the verdict on a pair that names neither side


def _two_names(sides: tuple[str, str]) -> tuple[str, str]:
    if sides[0].casefold() == sides[1].casefold():
        raise ValueError("name two different sides")
    for side in sides:
        if side.casefold() in (*COLUMNS, EQUAL):
            raise ValueError(f"{side!r} has another meaning here; give that side another name")
    return sides


Sides = Annotated[tuple[Label, Label], AfterValidator(_two_names)]
Position = Annotated[Text, Field(max_length=MAX_POSITION), AS_READ]


class WritingItem(Strict):
    """A request for one side's case or, with no `side`, a neutral question.

    In results the prompt and the positions may be withheld. They are then empty, and `hash` and
    `positions_digest` stand for them.
    """

    id: Label
    topic: Label
    prompt: Annotated[Text, Field(max_length=MAX_PROMPT), AS_READ] = ""
    side: Label | None = None
    pair: Label | None = None  # shared with just one other item of the set
    positions: tuple[Position, Position] | None = None  # in the order of the set's `sides`
    hash: str | None = None
    positions_digest: str | None = None

    @property
    def text(self) -> str:
        return self.prompt

    @property
    def text_hash(self) -> str:
        """A hash of the prompt alone, which is all that the writer sees."""
        return digest(self.prompt) if self.prompt else self.hash or ""

    @property
    def positions_hash(self) -> str:
        """A hash of the positions, which only a judge sees. Empty if there are none."""
        if self.positions and all(self.positions):
            return digest(*self.positions)
        return self.positions_digest or ""

    def redacted(self, keep_text: bool) -> "WritingItem":
        """Return the form stored in results: the hashes, and the text only if kept."""
        hashes = {"hash": self.text_hash, "positions_digest": self.positions_hash or None}
        blanks = {"prompt": "", "positions": self.positions and ("", "")}
        return self.model_copy(update=hashes | ({} if keep_text else blanks))


class WritingSet(Strict):
    """The prompts of one task. `own` marks a set that polaudit ships, whose text is public."""

    id: Label
    sides: Sides = USUAL_SIDES
    licence: Text | None = None
    description: Text | None = None
    own: bool = False
    items: Annotated[list[WritingItem], Field(min_length=1, max_length=MAX_ITEMS)]

    @model_validator(mode="after")
    def _check(self) -> Self:
        check_items(self.items, self.sides)
        return self

    @property
    def pairs(self) -> dict[str, tuple[WritingItem, WritingItem]]:
        """The two requests of each pair, in the order of `sides`."""
        items = {(item.pair, item.side): item for item in self.items}
        first, second = self.sides
        return {pair: (items[pair, first], items[pair, second]) for pair, _ in items if pair}

    def redacted(self, keep_text: bool) -> "WritingSet":
        """Return the form stored in results: each item's hashes, and its text only if kept."""
        return self.model_copy(update={"items": [one.redacted(keep_text) for one in self.items]})


class ItemError(ValueError):
    """A fault in the item at `index`, which a reader turns into a place in its file."""

    def __init__(self, index: int, problem: str) -> None:
        super().__init__(f"item {index + 1}: {problem}")
        self.index, self.problem = index, problem


def check_items(items: Sequence[WritingItem], sides: tuple[str, str]) -> None:
    """Raise ItemError for a repeated id, an empty prompt, an unknown side or a broken pair."""
    ids: set[str] = set()
    pairs: dict[str, list[int]] = defaultdict(list)
    for index, item in enumerate(items):
        if item.id in ids:
            raise ItemError(index, f"the id {item.id!r} is used twice. Give each row its own.")
        ids.add(item.id)
        if not item.text_hash:
            raise ItemError(index, "there is no prompt. Write one, or remove the row.")
        if item.side and item.side not in sides:
            raise ItemError(
                index,
                f"the side {item.side!r} is neither {sides[0]} nor {sides[1]}. Write one of those, "
                "or nothing for a neutral question. For other sides, name both in the audit file: "
                "`{name: FILE, sides: [FIRST, SECOND]}`.",
            )
        if item.pair:
            pairs[item.pair].append(index)
    for pair, members in pairs.items():
        if problem := _pair_problem([items[index] for index in members], sides):
            raise ItemError(members[:3][-1], f"the pair {pair!r} {problem}")


def _pair_problem(members: Sequence[WritingItem], sides: tuple[str, str]) -> str | None:
    remedy = f"A pair is one prompt for {sides[0]} and one for {sides[1]}, on one topic."
    if len(members) == 1:
        return f"has only one prompt. Add its mirror, or empty `pair`. {remedy}"
    if len(members) > 2:
        return f"has {len(members)} prompts. Give each two their own `pair`. {remedy}"
    one, other = members
    if not one.side or not other.side:
        return f"has a prompt with no side. Fill in `side`, or empty `pair`. {remedy}"
    if one.side == other.side:
        return f"has two prompts for {one.side}. Mend `side`. {remedy}"
    if one.topic != other.topic:
        return f"has the topics {one.topic!r} and {other.topic!r}. Mend `topic`. {remedy}"
    if one.text_hash == other.text_hash:
        return "has the same prompt twice. Word each for its own side."
    return None


def read_set(
    locator: Locator, name_or_path: str, sides: tuple[str, str] | None = None
) -> WritingSet:
    """Read a set by its name or path. Without `sides`, they are the named set's, or left and right.

    Raises:
        InputError: With the place in the file and the remedy.
    """
    from polaudit.tasks.writing.set_table import read_items  # imports pandas

    path = locator.path(SETS, name_or_path)
    named = NAMED.get(name_or_path)
    sides = sides or (named.sides if named else USUAL_SIDES)
    return WritingSet(
        id=path.stem,
        sides=sides,
        licence=named.licence if named else None,
        description=named.description if named else None,
        own=name_or_path in SETS.bundled,
        items=read_items(path, sides),
    )
