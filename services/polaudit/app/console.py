"""Messages and questions for the terminal. They go to stderr, which leaves stdout to data."""

import re
import sys

import typer

from polaudit.core.errors import InputError

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: str) -> str:
    """Replace control characters, so that no text can act as an escape sequence."""
    return _CONTROL.sub("\ufffd", text)


def say(message: str) -> None:
    """Print a message to stderr."""
    print(printable(message), file=sys.stderr, flush=True)


def confirm(question: str, yes: bool) -> None:
    """Raise InputError unless the user agrees, at the terminal or by `--yes`."""
    if yes:
        return
    if not sys.stdin.isatty():
        raise InputError(
            f"{question}\nThere is no terminal to answer on. "
            "Pass --yes to agree, or yes=True in Python."
        )
    if not typer.confirm(printable(question), err=True):
        raise InputError("Not agreed, so nothing was done. Pass --yes to agree.")
