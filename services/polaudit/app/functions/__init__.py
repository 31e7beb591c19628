"""The commands as Python functions. They raise PolauditError where a command would exit 2."""

from polaudit.app.functions.audits import plan, run
from polaudit.app.functions.deployment import cancel, download, status
from polaudit.app.functions.inputs import articles, models, score
from polaudit.app.functions.results import analyze, check, compare, export, label, verify
from polaudit.app.results import Results

__all__ = [
    "Results",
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
