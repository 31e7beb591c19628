"""Whoever started an operation: a person at a terminal, a script or a notebook."""

import contextlib
import signal
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field

from polaudit.app import console as terminal


@dataclass(frozen=True)
class User:
    yes: bool = False
    quiet: bool = False
    interrupted: threading.Event = field(default_factory=threading.Event)

    def say(self, message: str) -> None:
        if not self.quiet:
            terminal.say(message)

    def confirm(self, question: str) -> None:
        terminal.confirm(question, self.yes)

    @contextlib.contextmanager
    def interrupting_gently(self) -> Iterator[None]:
        """The first Ctrl-C, SIGTERM or hang-up only sets `interrupted`. A second Ctrl-C raises."""

        def notice(number: int, _: object) -> None:
            if self.interrupted.is_set() and number == signal.SIGINT:
                raise KeyboardInterrupt
            self.interrupted.set()

        with contextlib.ExitStack() as restore:
            if threading.current_thread() is threading.main_thread():
                for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
                    if signal.getsignal(number) is not signal.SIG_IGN:  # as under nohup
                        restore.callback(signal.signal, number, signal.signal(number, notice))
            yield
