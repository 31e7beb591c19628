"""Reads YAML and JSON into checked records, with errors that name file, line and remedy."""

import difflib
import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar, get_args

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from polaudit.core.errors import InputError

MAX_FILE_BYTES = 2_000_000
MAX_YAML_VALUES = 200_000
SHOWN_PROBLEMS = 8

Record = TypeVar("Record", bound=BaseModel)
Place = Sequence[str | int]


class _Int(int):
    typed: str


class _Float(float):
    typed: str


class _Loader(yaml.SafeLoader):
    """YAML as people mean it: `no` and dates are text, and a repeated key is an error."""

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                problem = f"the key {key.value!r} appears twice; keep one"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(str(key.value))
        return node


def _number(_: yaml.SafeLoader, node: Any) -> object:
    try:
        number = _Int(node.value) if node.value.lstrip("+-").isdigit() else _Float(node.value)
    except ValueError:
        return node.value
    number.typed = node.value
    return number


def _boolean(_: yaml.SafeLoader, node: Any) -> object:
    return {"true": True, "false": False}.get(node.value.lower(), node.value)


_Loader.add_constructor("tag:yaml.org,2002:int", _number)
_Loader.add_constructor("tag:yaml.org,2002:float", _number)
_Loader.add_constructor("tag:yaml.org,2002:bool", _boolean)
_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)


def read_document(path: Path, kind: type[Record]) -> Record:
    """Reads a JSON file, or under any other suffix a YAML file."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path.") from error
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"{path}: over the limit of {MAX_FILE_BYTES:,} bytes. Check the path.")
    parse = parse_json if path.suffix.lower() == ".json" else parse_yaml
    return parse(content, kind, str(path))


def parse_json(content: bytes, kind: type[Record], source: str) -> Record:
    try:
        data = json.loads(content)
    except json.JSONDecodeError as error:
        raise InputError(f"{source}, line {error.lineno}: {error.msg}. Mend the JSON.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source}: cannot be read as JSON. Save it as UTF-8.") from error
    return check(data, kind, source)


def parse_yaml(content: bytes, kind: type[Record], source: str) -> Record:
    try:
        loader = _Loader(content)
        root = loader.get_single_node()
        if root is None:
            raise InputError(f"{source}: the file is empty. See the docs for an example.")
        _refuse_alias_flood(root, source)
        data = loader.construct_document(root)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(
            f"{source}, line {line}: {error.problem}. Mend the YAML: use plain spaces, not tabs or "
            "no-break spaces, close every bracket, and quote text that holds a colon."
        ) from error
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{source}: cannot be read as YAML. Save it as UTF-8 text.") from error
    return check(data, kind, source, root)


def _refuse_alias_flood(root: yaml.Node, source: str) -> None:
    pending = [root]
    for _ in range(MAX_YAML_VALUES):
        if not pending:
            return
        node = pending.pop()
        if isinstance(node, yaml.MappingNode):
            pending += [part for pair in node.value for part in pair]
        elif isinstance(node, yaml.SequenceNode):
            pending += node.value
        if len(pending) > MAX_YAML_VALUES:
            break
    raise InputError(f"{source}: holds over {MAX_YAML_VALUES:,} values. Use fewer aliases.")


def check(data: object, kind: type[Record], source: str, root: yaml.Node | None = None) -> Record:
    """Validates parsed data. `root` lets the error give line numbers."""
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
