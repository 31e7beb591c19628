"""The records that are stored, with the fields of every kind of task."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import create_model

from polaudit.core.audit import Audit
from polaudit.core.errors import InputError
from polaudit.core.manifest import FORMAT_VERSION, MANIFEST, Manifest
from polaudit.formats.documents import check
from polaudit.tasks import KINDS

if TYPE_CHECKING:
    ResolvedAudit = Audit
else:
    ResolvedAudit = create_model(
        "ResolvedAudit", __base__=tuple(kind.spec for kind in reversed(KINDS.values()))
    )
ResolvedAudit.kinds = tuple(KINDS.values())


class StoredManifest(Manifest):
    """A manifest whose audit has every kind's fields."""

    audit: ResolvedAudit


def read_manifest(folder: Path) -> Manifest:
    """Read a result folder's `audit.json`."""
    path = folder / MANIFEST
    try:
        data = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Name a folder that `run` wrote.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: damaged ({error}). Restore it from a copy.") from error
    version = data.get("format_version") if isinstance(data, dict) else None
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise InputError(f"{path}: written in format {version} by a later polaudit. Upgrade.")
    return check(data, StoredManifest, str(path))
