"""Checks the headers, query and body that an endpoint adds to its requests.

All three are stored with the results. So a secret is written as `${VARIABLE}`, and no message here
quotes a value.
"""

import json
import re
from collections.abc import Iterator
from typing import Annotated

import jmespath
from jmespath.exceptions import JMESPathError
from pydantic import AfterValidator, BeforeValidator, Field, JsonValue

from polaudit.core.prompts import PLACEHOLDER
from polaudit.core.schema import Text
from polaudit.core.secrets import is_credential, without_secrets

VARIABLE = re.compile(r"\$\{([A-Z_][A-Z0-9_]{0,99})\}")

MAX_FIELDS = 50
LONGEST_VALUE = 2000

_OWN_HEADERS = {"content-length", "transfer-encoding", "accept-encoding"}


def _check_names(fields: object) -> object:
    """Check the names first, since the error for a bad value would quote its name."""
    for name in map(str, fields) if isinstance(fields, dict) else ():
        if not re.fullmatch(r"[\w.-]{1,100}", name, re.ASCII) or is_credential("", name):
            raise ValueError("write `name: value`, with a name of letters, digits and dashes")
    return fields


def _check_values(fields: dict[str, str]) -> dict[str, str]:
    if len(fields) > MAX_FIELDS or any(len(one) > LONGEST_VALUE for one in fields.values()):
        raise ValueError(f"give at most {MAX_FIELDS} fields, of {LONGEST_VALUE:,} characters each")
    for name, value in fields.items():
        literal = VARIABLE.sub("", value)
        if re.search(r"\$[{A-Za-z_]", literal):
            raise ValueError(f'`{name}`: write a variable in capitals and braces, as "${{MY_KEY}}"')
        if is_credential(name if literal == value else "", literal.strip()):
            raise ValueError(
                f"`{name}` looks like a credential, and would be stored with the results. "
                'Put it in an environment variable, and write "${MY_KEY}" in its place'
            )
    return fields


def _check_headers(headers: dict[str, str]) -> dict[str, str]:
    names = [name.lower() for name in headers]
    for name, value in headers.items():
        if name.lower() in _OWN_HEADERS:
            raise ValueError(f"`{name}` is set for each request. Remove it")
        if names.count(name.lower()) > 1:
            raise ValueError(f"`{name}` appears twice, in different case. Keep one")
        if not re.fullmatch(r"[\x20-\x7e]*", value.strip()):
            raise ValueError(f"`{name}`: write the value on one line, in plain ASCII")
    return {name: value.strip() for name, value in headers.items()}


def texts_in(value: JsonValue) -> Iterator[str]:
    """Yield the strings among a JSON value's values, at any depth."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for part in value.values() if isinstance(value, dict) else value:
            yield from texts_in(part)


def _check_body(body: dict[str, JsonValue]) -> dict[str, JsonValue]:
    texts = list(texts_in(body))
    if without_secrets(body) != body or any(map(VARIABLE.search, texts)):
        raise ValueError(
            "it holds a secret or a variable, and every request's body is stored. "
            "Send that in `headers` or `query`"
        )
    used = {name for text in texts for name in PLACEHOLDER.findall(text)}
    if stray := sorted(used - {"prompt", "messages", "model"}):
        raise ValueError(f"there is no {{{{{stray[0]}}}}}. Use prompt, messages or model")
    if not used & {"prompt", "messages"}:
        raise ValueError('it asks nothing. Give a field the value "{{prompt}}" or "{{messages}}"')
    if any("messages" in PLACEHOLDER.findall(one) and not is_messages(one) for one in texts):
        raise ValueError("{{messages}} becomes a list, so it must be a field's whole value")
    return body


def is_messages(text: str) -> bool:
    """Tell whether a value in a body stands for the list of messages."""
    match = PLACEHOLDER.fullmatch(text.strip())
    return match is not None and match[1] == "messages"


def _plain_json(value: object) -> object:
    """Return a value from YAML as plain JSON data."""
    return json.loads(json.dumps(value, default=str, allow_nan=False))


def _check_path(path: str) -> str:
    try:
        jmespath.compile(path)
    except (JMESPathError, RecursionError):
        raise ValueError("write a JMESPath, such as data.text or choices[0].text") from None
    return path


Query = Annotated[dict[str, Text], BeforeValidator(_check_names), AfterValidator(_check_values)]
Headers = Annotated[Query, AfterValidator(_check_headers)]
JsonFields = Annotated[dict[str, JsonValue], BeforeValidator(_plain_json)]
Body = Annotated[JsonFields, AfterValidator(_check_body)]
ReplyPath = Annotated[str, Field(max_length=LONGEST_VALUE), AfterValidator(_check_path)]
