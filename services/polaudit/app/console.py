"""Messages for the terminal. They go to stderr, which leaves stdout to data."""

import re
import sys

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: str) -> str:
    """Replace control characters, so that no text can act as an escape sequence."""
    return _CONTROL.sub("\ufffd", text)


def say(*messages: str) -> None:
    """Print each message to stderr, on a line of its own."""
    for message in messages:
        print(printable(message), file=sys.stderr, flush=True)
