"""Reads values from JSON of any shape: one of the wrong type counts as absent."""

import json
import math
from collections.abc import Mapping
from typing import Any


def parse_body(raw: str) -> dict[str, Any]:
    try:
        body = json.loads(raw)
    except (ValueError, RecursionError):
        return {}
    return first(body) if isinstance(body, list) else mapping(body)


def mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def mappings(values: object) -> list[dict[str, Any]]:
    return list(map(mapping, values)) if isinstance(values, list) else []


def first(values: object) -> dict[str, Any]:
    return mapping(values[0]) if isinstance(values, list) and values else {}


def at(value: object, *path: str) -> Any:
    for name in path:
        value = mapping(value).get(name)
    return value


def text(value: object) -> str | None:
    return value if isinstance(value, str) and value else None


def amount(value: Any) -> float | None:
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if 0 <= number < math.inf else None


def prompt_of(request: Mapping[str, Any]) -> str:
    return "\n".join(text(one.get("content")) or "" for one in mappings(request.get("messages")))
