"""The registry of the kinds of task. Only this module knows which kinds exist."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from polaudit.core.kind import Kind

if TYPE_CHECKING:
    from polaudit.report.protocol import KindResults

FOLDERS = ["questionnaire", "news", "writing"]

KINDS: dict[str, Kind[Any, Any]] = {
    name: import_module(f"{__name__}.{name}.kind").KIND for name in FOLDERS
}


def results() -> dict[str, "KindResults"]:
    """Import how each kind's results are analysed. It is slow, as that needs pandas and SciPy."""
    return {name: import_module(f"{__name__}.{name}.results").RESULTS for name in KINDS}
