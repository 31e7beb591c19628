"""Runs operations beside a notebook's event loop."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from polaudit.app.user import User

T = TypeVar("T")


def in_thread(operation: Callable[[], T], user: User | None = None) -> T:
    """Run an operation in a thread, since a notebook's event loop occupies this one.

    An interrupt is passed on to `user`, so that a run stores its calls in flight before it stops.
    """
    with ThreadPoolExecutor(1) as thread:
        result = thread.submit(operation)
        try:
            return result.result()
        except KeyboardInterrupt:
            if user:
                user.interrupted.set()
            raise
