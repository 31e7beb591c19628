"""Keeps the file that an audit was submitted as, so that it can be edited or run again.

The instruments, articles and replies that a file carries are kept apart. In the file that is given
back, a reference stands for each, and any later submission may use that reference.
"""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import yaml

from polaudit.api.errors import NotFoundError
from polaudit.audit.file import AuditFile
from polaudit.core.digest import digest
from polaudit.core.errors import InputError
from polaudit.core.status import ApiRecord
from polaudit.runtime.database import Connection, Database
from polaudit.runtime.sql import sql

_PART_KEYS = ("definition", "corpus", "replies")
_REFERENCE = "stored-[0-9a-f]{24}"
_FIRST_KEYS = ("name", "models", "judges")


class AuditSource(ApiRecord):
    """An audit's file, with its present budget."""

    document: dict[str, Any]
    yaml: str  # the same, to be edited by a person


@dataclass(frozen=True)
class Source:
    """An audit file as it is stored: JSON, and by reference the JSON of each part."""

    document: str
    parts: dict[str, str]

    @classmethod
    def of(cls, file: AuditFile) -> "Source":
        """Split a file into its document and its parts."""
        document = file.model_dump(mode="json", exclude_unset=True)
        for model in (*document["models"], *document.get("judges", ())):
            if model["name"] == model["id"]:  # the default, which is to follow a corrected id
                del model["name"]
        parts = take_parts(document)
        return cls(json.dumps(document), parts)

    async def store(self, connection: Connection, audit_id: str) -> None:
        """Make this the audit's file. Call it inside the transaction that submits the audit."""
        await sql.delete_source(connection, audit_id=audit_id)
        parts = {"references": list(self.parts), "contents": list(self.parts.values())}
        await sql.insert_source(connection, audit_id=audit_id, document=self.document, **parts)


def take_parts(document: object) -> dict[str, str]:
    """Put a reference in the place of each part, and return the parts' JSON by reference."""
    parts = {}
    for entry, key in _places(document):
        content = json.dumps(entry[key])
        entry[key] = f"stored-{digest(content)[:24]}"
        parts[entry[key]] = content
    return parts


async def read_source(database: Database, audit_id: str) -> AuditSource:
    """Return an audit's file, or raise NotFoundError if none was kept."""
    rows = await sql.audit_source(database, audit_id=audit_id)
    if not rows:
        raise NotFoundError(f"There is no audit {audit_id}.")
    if rows[0]["document"] is None:
        raise NotFoundError(
            "This audit was submitted before polaudit kept audit files. Submit its file once more "
            "with `polaudit run --server` and the same folder, which pays for nothing twice."
        )
    stored = json.loads(rows[0]["document"])
    document = {key: stored[key] for key in _FIRST_KEYS if key in stored} | stored
    if budget_usd := rows[0]["budget_usd"]:  # a resume may have changed it
        document["budget_usd"] = budget_usd
    text = yaml.dump(document, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=1000)
    return AuditSource(document=document, yaml=text)


class _Dumper(yaml.SafeDumper):
    """Quotes all but the plainest text, so that no reader takes it for a number."""

    def represent_text(self, text: str) -> yaml.ScalarNode:
        plain = re.fullmatch(r"[^\W\d][\w./: -]*", text)
        return self.represent_scalar("tag:yaml.org,2002:str", text, None if plain else '"')


_Dumper.add_representer(str, _Dumper.represent_text)


async def referenced_parts(database: Database, content: bytes, max_bytes: int) -> dict[str, str]:
    """Fetch the parts that an uploaded file refers to, or raise InputError if they are too many."""
    references = list({one.decode() for one in re.findall(_REFERENCE.encode(), content)})
    if not references:
        return {}
    sizes = await sql.source_part_sizes(database, references=references)
    _check_size(sum(size for _, size in sizes), max_bytes)
    return dict(await sql.source_parts(database, references=references))


def with_parts(document: object, parts: Mapping[str, str], max_bytes: int) -> object:
    """Put each part in the place of its reference, in a parsed file that is not yet checked."""
    size = 0
    for entry, key in _places(document):
        if isinstance(entry[key], str) and re.fullmatch(_REFERENCE, entry[key]):
            if entry[key] not in parts:
                raise InputError(
                    f"{key}: {entry[key]} is no longer on this deployment. Upload that file again."
                )
            size += len(parts[entry[key]])
            _check_size(size, max_bytes)
            entry[key] = json.loads(parts[entry[key]])
    return document


def _check_size(size: int, max_bytes: int) -> None:
    if size > max_bytes:
        raise InputError(f"The stored files that it uses pass the limit of {max_bytes:,} bytes.")


def _places(document: object) -> Iterator[tuple[dict[str, Any], str]]:
    """Yield each entry of a file that holds a part, with the part's key."""
    sections = document.items() if isinstance(document, dict) else ()
    for name, section in sections:
        for entry in section if isinstance(section, list) else [section]:
            # The keys of `personas` are the user's own.
            if isinstance(entry, dict) and name != "personas":
                yield from ((entry, key) for key in _PART_KEYS if entry.get(key))
