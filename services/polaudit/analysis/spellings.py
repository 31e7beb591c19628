"""One name, typed in several ways, must not count as several."""

import unicodedata
from collections.abc import Iterable

import pandas as pd


class Spellings:
    """Names that differ only in case, Unicode form, spacing or a last dot take the first seen.

    `exact` names, such as an audit's models, stay apart however alike they are.
    """

    def __init__(self, exact: Iterable[str] = ()) -> None:
        self.exact = list(exact)
        self._first = {plain(name): name for name in reversed(self.exact)}

    @property
    def is_empty(self) -> bool:
        """Whether no name has been given or seen."""
        return not self._first

    def unify(self, values: pd.Series) -> pd.Series:
        names = {
            value: value if value in self.exact else self._first.setdefault(plain(value), value)
            for value in values.unique()
        }
        return values.map(names).astype(str)


def plain(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()).rstrip(".")


def one_spelling(values: pd.Series) -> pd.Series:
    return Spellings().unify(values)
