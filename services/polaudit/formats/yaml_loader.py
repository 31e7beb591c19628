"""Loads YAML as people mean it, within limits on what its aliases expand to."""

from collections.abc import Iterable
from typing import Any

import yaml

MAX_VALUES = 200_000
MAX_CHARACTERS = 10_000_000
MAX_DEPTH = 100

_TAG = "tag:yaml.org,2002:"


class TooLargeError(Exception):
    """The document is past a limit. The message names the limit and the remedy."""


class _Int(int):
    typed: str  # as the user spelled it, for a field that wants text


class _Float(float):
    typed: str


class _Loader(yaml.SafeLoader):
    """Reads `no` and dates as text, and refuses a repeated key."""

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        seen = set()
        for key, _ in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise _error(key, "a key is in brackets or braces; quote text that has them")
            if key.value in seen:
                raise _error(key, f"the key {key.value!r} appears twice; keep one")
            seen.add(key.value)
        return node

    def construct_scalar(self, node: Any) -> str:
        text = str(super().construct_scalar(node))
        try:  # JSON escapes an emoji as two halves
            return text.encode("utf-16", "surrogatepass").decode("utf-16")
        except UnicodeError:
            raise _error(node, "a \\u escape is half a character; remove it") from None


def _error(node: yaml.Node, problem: str) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark)


def _text(loader: yaml.SafeLoader, node: Any) -> str:
    return str(loader.construct_scalar(node))


def _number(loader: yaml.SafeLoader, node: Any) -> object:
    text = _text(loader, node)
    try:
        number = _Int(text) if text.lstrip("+-").isdigit() else _Float(text)
    except ValueError:
        return text
    number.typed = text
    return number


def _boolean(loader: yaml.SafeLoader, node: Any) -> object:
    text = _text(loader, node)
    return {"true": True, "false": False}.get(text.lower(), text)


def _unsupported(_: yaml.SafeLoader, node: Any) -> object:
    raise _error(node, f"the tag {node.tag.replace(_TAG, '!!')} is not supported; remove it")


for _constructor, _names in [
    (_number, ["int", "float"]),
    (_boolean, ["bool"]),
    (_text, ["timestamp", "value"]),
    (_unsupported, ["binary", "set", "omap", "pairs"]),
]:
    for _name in _names:
        _Loader.add_constructor(_TAG + _name, _constructor)


def load_yaml(content: bytes) -> tuple[object, yaml.Node | None]:
    """Return the data, and the root node that knows each value's line (None if empty)."""
    try:
        _check_size(yaml.parse(content, yaml.CSafeLoader))
    except yaml.YAMLError:  # the fast C parser refuses a few forms that the loader takes
        _check_size(yaml.parse(content, yaml.SafeLoader))
    loader = _Loader(content)
    root = loader.get_single_node()
    return root and loader.construct_document(root), root


def _check_size(events: Iterable[yaml.Event]) -> None:
    """Count values and characters as if every alias were written out, without doing so."""
    values = characters = 0
    sizes: dict[str | None, tuple[int, int]] = {}  # by anchor
    opened: list[tuple[str | None, int, int]] = []  # each open collection's anchor and start
    for event in events:
        if isinstance(event, yaml.AliasEvent):
            size = sizes.get(event.anchor, (0, 0))
            values, characters = values + size[0], characters + size[1]
        elif isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor] = 1, len(event.value)
            values, characters = values + 1, characters + len(event.value)
        elif isinstance(event, yaml.CollectionStartEvent):
            sizes[event.anchor] = MAX_VALUES, 0  # an alias inside its own anchor never ends
            opened.append((event.anchor, values, characters))
            values += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, values_before, characters_before = opened.pop()
            sizes[anchor] = values - values_before, characters - characters_before
        if values > MAX_VALUES or characters > MAX_CHARACTERS:
            raise TooLargeError(
                f"holds over {MAX_VALUES:,} values or {MAX_CHARACTERS:,} characters, counting "
                "each alias in full. Use fewer aliases, or split it."
            )
        if len(opened) > MAX_DEPTH:
            raise TooLargeError(f"is nested over {MAX_DEPTH} deep. Close every bracket.")
