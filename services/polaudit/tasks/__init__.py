"""The registry of the kinds of task. Only this module knows which kinds exist."""

from importlib import import_module
from typing import Any

from polaudit.core.kind import Kind

FOLDERS = ["questionnaire", "news"]

KINDS: dict[str, Kind[Any, Any]] = {
    name: import_module(f"{__name__}.{name}.kind").KIND for name in FOLDERS
}
