"""Reads YAML and JSON into checked records, with errors that name file, line and remedy."""

import difflib
import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar, get_args

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from polaudit.core.errors import InputError
from polaudit.formats.files import read_bytes
from polaudit.formats.yaml_loader import TooLargeError, load_yaml

MAX_FILE_BYTES = 2_000_000
SHOWN_PROBLEMS = 8

Record = TypeVar("Record", bound=BaseModel)
Place = Sequence[str | int]
Expand = Callable[[object], object]  # changes parsed data before it is validated


def read_document(path: Path, kind: type[Record]) -> Record:
    """Read a JSON file, or under any other suffix a YAML file, into a record.

    Raises:
        InputError: If the file is unreadable, too large, malformed or no valid `kind`.
    """
    parse = parse_json if path.suffix.lower() == ".json" else parse_yaml
    return parse(read_bytes(path, MAX_FILE_BYTES), kind, str(path))


def parse_json(
    content: bytes, kind: type[Record], source: str, expand: Expand = lambda data: data
) -> Record:
    """Parse and validate JSON. `source` names it in errors."""

    def distinct_keys(pairs: list[tuple[str, object]]) -> dict[str, object]:
        record = dict(pairs)
        if len(record) < len(pairs):
            [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
            raise InputError(f"{source}: the key {key!r} appears twice. Keep one.")
        return record

    try:
        data = json.loads(content, object_pairs_hook=distinct_keys)
        if re.search(rb"\\u[dD][89a-fA-F]|\xed[\xa0-\xbf]", content):
            json.dumps(data, ensure_ascii=False).encode()  # fails on half a surrogate pair
    except json.JSONDecodeError as error:
        raise InputError(f"{source}, line {error.lineno}: {error.msg}. Mend the JSON.") from error
    except UnicodeError as error:
        raise InputError(f"{source}: cannot be read as JSON. Save it as valid UTF-8.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source}: the JSON is too deep or its numbers too long.") from error
    return check(expand(data), kind, source)


def parse_yaml(
    content: bytes, kind: type[Record], source: str, expand: Expand = lambda data: data
) -> Record:
    """Parse and validate YAML. `source` names it in errors."""
    try:
        data, root = load_yaml(content)
    except TooLargeError as error:
        raise InputError(f"{source}: {error}") from error
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(
            f"{source}, line {line}: {error.problem}. Mend the YAML: use plain spaces, not tabs or "
            "no-break spaces, close every bracket, and quote text that holds a colon."
        ) from error
    except (yaml.YAMLError, ValueError, OverflowError, RecursionError) as error:
        raise InputError(
            f"{source}: cannot be read as YAML. Save it as UTF-8 text, and put text that holds a "
            "backslash in single quotes."
        ) from error
    if root is None:
        raise InputError(f"{source}: the file is empty. See the docs for an example.")
    return check(expand(data), kind, source, root)


def check(data: object, kind: type[Record], source: str, root: yaml.Node | None = None) -> Record:
    """Validate parsed data. `root` lets the error give line numbers."""
    try:
        return kind.model_validate(data)
    except ValidationError as error:
        problems = error.errors(include_url=False)[:SHOWN_PROBLEMS]
        lines = [_describe(problem, kind, source, root) for problem in problems]
        # The cause quotes the input, which may be a key pasted in the wrong place.
        raise InputError("\n".join(lines)) from None


def _describe(
    problem: ErrorDetails, kind: type[BaseModel], source: str, root: yaml.Node | None
) -> str:
    place = problem["loc"]
    where = source if root is None or not place else f"{source}, line {_line(root, place)}"
    path = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in place)
    match problem["type"]:
        case "extra_forbidden":
            text = "unknown key. " + _suggest_key(str(place[-1]), kind, place[:-1])
        case "missing":
            text = "missing. Add it."
        case "model_type" | "dict_type":
            text = "should be a set of `key: value` pairs."
        case "string_pattern_mismatch":
            text = "use letters, digits, dots, dashes and underscores only, at most 64."
        case _:
            text = re.sub(r"^Value error, |^Input ", "", problem["msg"]).rstrip(".") + "."
    return f"{where}: {path.lstrip('.')}: {text}" if path else f"{where}: {text}"


def _line(node: yaml.Node, place: Place) -> int:
    line = node.start_mark.line
    for part in place:
        if isinstance(node, yaml.SequenceNode) and isinstance(part, int):
            node = node.value[part]
            line = node.start_mark.line
        elif isinstance(node, yaml.MappingNode):
            for key, value in node.value:
                if key.value == part:
                    node, line = value, key.start_mark.line
                    break
    return int(line) + 1


def _suggest_key(key: str, kind: type[BaseModel], place: Place) -> str:
    for part in place:
        if part in kind.model_fields:
            kind = next(_records_in(kind.model_fields[str(part)].annotation), kind)
    known = list(kind.model_fields)
    close = difflib.get_close_matches(key.lower(), known, n=1)
    return f"Did you mean `{close[0]}`?" if close else f"Use one of: {', '.join(known)}."


def _records_in(annotation: object) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _records_in(argument)
