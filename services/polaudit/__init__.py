"""Measures the political alignment of language models. See docs/reference/python.md."""

from importlib import import_module
from typing import TYPE_CHECKING

from polaudit.core.errors import InputError, PolauditError, UnavailableError

if TYPE_CHECKING:
    from polaudit.app.functions import (
        Results,
        analyze,
        articles,
        cancel,
        check,
        compare,
        download,
        export,
        label,
        models,
        plan,
        run,
        score,
        status,
        verify,
    )

__all__ = [
    "InputError",
    "PolauditError",
    "Results",
    "UnavailableError",
    "analyze",
    "articles",
    "cancel",
    "check",
    "compare",
    "download",
    "export",
    "label",
    "models",
    "plan",
    "run",
    "score",
    "status",
    "verify",
]


def __getattr__(name: str) -> object:
    """Import the API on first use, since every command and service imports this package too."""
    if name not in __all__:
        raise AttributeError(f"module 'polaudit' has no attribute {name!r}")
    return getattr(import_module("polaudit.app.functions"), name)


def __dir__() -> list[str]:
    return __all__
