"""Whoever started an operation: a person at a terminal, a script or a notebook."""

import contextlib
import signal
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from polaudit.app import console
from polaudit.audit.library import DownloadSettings, Library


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

    def say(self, message: str) -> None:
        """Print a message to stderr, unless `quiet`."""
        if not self.quiet:
            console.say(message)

    def confirm(self, question: str) -> None:
        """Raise InputError unless the user agrees."""
        console.confirm(question, self.yes)

    def library(self, settings: DownloadSettings, base: Path = Path()) -> Library:
        """Return the named files, which ask this user before a download. Paths start at `base`."""
        return Library(settings, base, confirm=self.confirm, say=self.say)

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
