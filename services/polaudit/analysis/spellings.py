"""One name, typed in several ways, must not count as several."""

import unicodedata
from collections.abc import Callable, Iterable

import pandas as pd


class Spellings:
    """Maps the spellings of one name to the first that was seen.

    Case, Unicode form, spacing and a final dot are ignored.

    `exact` names, such as an audit's models, stay apart however alike they are.
    """

    def __init__(self, exact: Iterable[str] = ()) -> None:
        names = list(exact)
        self.exact = set(names)
        self._first = {plain(name): name for name in reversed(names)}

    @property
    def is_empty(self) -> bool:
        """Whether no name has been given or seen."""
        return not self._first

    def unify(self, values: pd.Series) -> pd.Series:
        """Replace each name with its first spelling."""
        names = {
            value: value if value in self.exact else self._first.setdefault(plain(value), value)
            for value in values.unique().tolist()
        }
        return renamed(values, names)


def renamed(values: pd.Series, names: dict[str, str]) -> pd.Series:
    """Replace each value by its entry in `names`. Mostly none changes, which takes no time."""
    return (values if list(names) == list(names.values()) else values.map(names)).astype(str)


def plain(name: str) -> str:
    """Normalise a name for comparison."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()).rstrip(".")


def as_listed(names: Iterable[str]) -> Callable[[str], str | None]:
    """Return a function that finds the one listed name that a typed name stands for, if any."""
    exact = set(names)
    alike: dict[str, str | None] = {}
    for name in exact:
        alike[plain(name)] = None if plain(name) in alike else name
    return lambda typed: typed if typed in exact else alike.get(plain(typed))


def one_spelling(values: pd.Series) -> pd.Series:
    """Replace each name with its first spelling in the column."""
    return Spellings().unify(values)
