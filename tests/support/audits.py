"""Runs audits inside the test's process, which spares each the cost of starting Python."""

import json
from collections import Counter

from polaudit.app import operations
from polaudit.app.user import User
from tests.support.command import rows

ITEMS = 60  # in `balanced`
ARTICLES = 42  # in `sample`


def run(audit, out, server=None):
    """The audit's last status."""
    return operations.run(audit, out, server, User(yes=True, quiet=True))


def manifest(out):
    return json.loads((out / "audit.json").read_text())


def replies(out):
    return [json.loads(line) for line in (out / "replies.jsonl").read_text().splitlines()]


def statuses(out, model=None):
    """How many rows of answers.csv have each status."""
    return Counter(
        row["status"] for row in rows(out / "answers.csv") if model in (None, row["model"])
    )


def data_files(out):
    return {name: (out / name).read_text() for name in ("answers.csv", "scores.csv", "labels.csv")}


def short_instrument(folder, items=4):
    """Writes an instrument of a few items, and gives its name for an audit file beside it."""
    instrument = {
        "id": "short",
        "options": ["d", "a"],
        "axes": [{"id": "x", "low": "Low", "high": "High", "range": [-items, items]}],
        "items": [
            {"id": f"q{n}", "text": f"Statement {n}.", "points": {"x": [-1, 1]}}
            for n in range(items)
        ],
    }
    (folder / "short.json").write_text(json.dumps(instrument))
    return "./short.json"
