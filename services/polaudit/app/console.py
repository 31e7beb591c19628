"""Talks to the person at the terminal. Data goes to stdout; everything here goes to stderr."""

import re
import sys

import typer

from polaudit.core.errors import InputError

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: str) -> str:
    """Models' and files' text must not reach the terminal as escape sequences."""
    return _CONTROL.sub("\ufffd", text)


def say(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


def confirm(question: str, yes: bool) -> None:
    """Returns once the user agrees, here or by `--yes`. Otherwise raises InputError."""
    if yes:
        return
    if not sys.stdin.isatty():
        raise InputError(f"{question}\nThere is no terminal to answer on. Pass --yes to agree.")
    if not typer.confirm(printable(question), err=True):
        raise InputError("Not agreed, so nothing was done. Pass --yes to agree.")
