"""What `run` and `download` print last, and the status that they exit with."""

from pathlib import Path

from polaudit.cli import tables, wording
from polaudit.cli.folder import REPORT
from polaudit.cli.terminal import printable, say
from polaudit.core.errors import InputError, UnavailableError
from polaudit.core.status import UNENFORCEABLE, AuditStatus


def report_ending(status: AuditStatus, out: Path) -> int:
    tables.print_models(status)
    for line in wording.ending(status):
        say(line)
    report = out / REPORT
    print(printable(f"\nReport: {report}" if report.exists() else f"\nResults: {out}"))
    if UNENFORCEABLE in (status.reason or ""):
        return InputError.exit_code
    return 0 if status.state == "finished" else UnavailableError.exit_code
