"""What `run` and `download` print last, and the status that they exit with."""

from pathlib import Path

from polaudit.cli import tables, wording
from polaudit.cli.folder import REPORT
from polaudit.cli.terminal import printable, say
from polaudit.core.errors import InputError, UnavailableError
from polaudit.core.status import UNENFORCEABLE, AuditStatus


def report_ending(status: AuditStatus, out: Path) -> int:
    tables.print_models(status)
    if status.spent_usd:
        say(f"Spent {wording.usd(status.spent_usd)} in all.")
    if status.state != "finished":
        how = "cancelled" if status.state == "cancelled" else "incomplete"
        say(f"The audit is {how}" + (f": {status.reason}." if status.reason else "."))
        for model in status.models:
            if model.failed and model.latest_error and not model.stop_reason:
                say(f"The latest error from {model.name}: {model.latest_error}")
        say("Nothing stored is lost: `run` on the same folder goes on from here.")
    report = out / REPORT
    print(printable(f"\nReport: {report}" if report.exists() else f"\nResults: {out}"))
    if UNENFORCEABLE in (status.reason or ""):
        return InputError.exit_code
    return 0 if status.state == "finished" else UnavailableError.exit_code
