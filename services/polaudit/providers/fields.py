"""Reads values from JSON of any shape: one of the wrong type counts as absent."""

import json
import math
from typing import Any


def parse_body(raw: str) -> dict[str, Any]:
    """Parse a response's JSON object, which some servers wrap in a list. Else return `{}`."""
    try:
        body = json.loads(raw)
    except (ValueError, RecursionError):
        return {}
    return first(body) if isinstance(body, list) else mapping(body)


def mapping(value: object) -> dict[str, Any]:
    """Return the value if it is an object, else an empty one."""
    return value if isinstance(value, dict) else {}


def mappings(values: object) -> list[dict[str, Any]]:
    """Return a list's entries as objects."""
    return list(map(mapping, values)) if isinstance(values, list) else []


def first(values: object) -> dict[str, Any]:
    """Return a list's first entry as an object."""
    return mapping(values[0]) if isinstance(values, list) and values else {}


def at(value: object, *path: str) -> Any:
    """Return the value at a path of keys, or None."""
    for name in path:
        value = mapping(value).get(name)
    return value


def string(value: object) -> str | None:
    """Return the value if it is a string that is not empty."""
    return value if isinstance(value, str) and value else None


def amount(value: Any) -> float | None:
    """Return the value as a number if it is finite and not negative."""
    if value is None:  # by far the most usual, and an exception is slow
        return None
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if 0 <= number < math.inf else None
