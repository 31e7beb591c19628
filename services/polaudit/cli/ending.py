"""What `run` and `download` print last, and the status that they exit with."""

from pathlib import Path

from polaudit.app import wording
from polaudit.app.console import printable, say
from polaudit.app.folder import REPORT
from polaudit.app.summary import first_screen
from polaudit.audit.spec import read_manifest
from polaudit.cli import tables
from polaudit.core.errors import InputError, UnavailableError
from polaudit.core.kind import Summary
from polaudit.core.status import UNENFORCEABLE, AuditStatus


def report_ending(status: AuditStatus, out: Path) -> int:
    """Print each kind's tables, the report's summary and the ending. Return the exit code."""
    audit = read_manifest(out).audit
    summaries = [one for kind in audit.kinds for one in kind.summaries(audit, out)]
    for summary in summaries:
        _print_summary(status, summary)
    if not summaries:
        tables.print_models(status, "audit.json has each model's totals.")
    report = out / REPORT
    if lines := first_screen(report).lines:
        print(printable("\n".join(["", *lines])), flush=True)
    say(*wording.ending(status))
    print(printable(f"\nReport: {report}" if report.exists() else f"\nResults: {out}"))
    if UNENFORCEABLE in (status.reason or ""):
        return InputError.exit_code
    return 0 if status.state == "finished" else UnavailableError.exit_code


def _print_summary(status: AuditStatus, summary: Summary) -> None:
    print(printable(f"\n{summary.title}"))
    models = [model for model in status.models if model.name in summary.cells]
    # The audit's order, since a choice by score could favour one side.
    shown = models[: tables.SHOWN_ROWS] if tables.is_too_long(len(models)) else models
    tables.print_table(
        ["model", *summary.columns, "usable replies"],
        (
            [
                model.name + " *" * (model.name in summary.marked),
                *summary.cells[model.name],
                f"{model.usable:,}/{sum(phase.total for phase in model.items.values()):,}",
            ]
            for model in shown
        ),
    )
    if len(shown) < len(models):
        marked = f", {len(summary.marked):,} of them marked *" * bool(summary.marked)
        first = f"The first {len(shown)} of {len(models):,} models{marked}"
        print(printable(f"{first}. All are in {summary.source}."))
    for line in summary.footnotes:
        print(printable(line))
