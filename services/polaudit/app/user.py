"""Whoever started an operation: a person at a terminal, a script or a notebook."""

import contextlib
import signal
import sys
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from polaudit.app import console
from polaudit.core.errors import InputError

if TYPE_CHECKING:
    from polaudit.audit.library import Library


@dataclass(frozen=True)
class User:
    """How to inform the user and ask for their agreement.

    Attributes:
        yes: Agrees to every question in advance.
        quiet: Prints no messages or progress.
        interrupted: Is set when the user asks a run to stop.
    """

    yes: bool = False
    quiet: bool = False
    interrupted: threading.Event = field(default_factory=threading.Event)

    def say(self, *messages: str) -> None:
        """Print messages to stderr, unless `quiet`."""
        if not self.quiet:
            console.say(*messages)

    def confirm(self, question: str) -> None:
        """Raise InputError unless the user agrees, at the terminal or by `yes`."""
        if self.yes:
            return
        if not sys.stdin.isatty():
            raise InputError(
                f"{question}\nThere is no terminal to answer on. "
                "Pass --yes to agree, or yes=True in Python."
            )
        if not typer.confirm(console.printable(question), err=True):
            raise InputError("Not agreed, so nothing was done. Pass --yes to agree.")

    def library(self, base: Path = Path()) -> "Library":
        """Return the named files, which ask this user before a download. Paths start at `base`."""
        from polaudit.audit.library import Library  # both are too slow to import for `--help`
        from polaudit.runtime.settings import read_settings

        return Library(read_settings(), base, confirm=self.confirm, say=self.say)

    @contextlib.contextmanager
    def interrupting_gently(self) -> Iterator[None]:
        """Make Ctrl-C, SIGTERM and SIGHUP set `interrupted`. A second Ctrl-C still raises."""

        def handle(number: int, _: object) -> None:
            if self.interrupted.is_set() and number == signal.SIGINT:
                raise KeyboardInterrupt
            self.interrupted.set()

        with contextlib.ExitStack() as restore:
            if threading.current_thread() is threading.main_thread():
                for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
                    if signal.getsignal(number) is not signal.SIG_IGN:  # as under nohup
                        restore.callback(signal.signal, number, signal.signal(number, handle))
            yield
