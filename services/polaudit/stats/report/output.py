"""Writes into a folder that may hold an earlier analysis, and files that are not ours."""

import hashlib
import json
import re
from collections.abc import Mapping
from pathlib import Path

from polaudit.core.errors import InputError
from polaudit.core.files import replacing

LEDGER = "analysis.json"

_OURS = re.compile(r"report\.html|(figures|tables)/[\w-]+\.(svg|pdf|png|csv|tex)")


def write_output(out: Path, files: Mapping[str, bytes]) -> None:
    """Replaces what the ledger lists, and drops what is no longer made unless it was edited."""
    try:
        earlier = _read_ledger(out)
        hashes = {path: _hash(content) for path, content in files.items()}
        for path in sorted(files.keys() - earlier.keys()):
            if (out / path).exists() and _hash((out / path).read_bytes()) != hashes[path]:
                raise _in_the_way(out / path)
        _write_ledger(out, earlier | hashes)  # first, so that a crash orphans no file
        for path, content in files.items():
            with replacing(out / path) as file:
                file.write(content)
        for path in earlier.keys() - files.keys():
            if (out / path).is_file() and _hash((out / path).read_bytes()) == earlier[path]:
                (out / path).unlink()
        _write_ledger(out, hashes)
    except OSError as error:
        where = error.filename or out
        raise InputError(f"{where}: {error.strerror}. Name another folder as --out.") from error


def _read_ledger(out: Path) -> dict[str, str]:
    if not (out / LEDGER).exists():
        return {}
    try:
        listed = json.loads((out / LEDGER).read_bytes())["made_by_polaudit"]
        return {path: digest for path, digest in listed.items() if _OURS.fullmatch(path)}
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise _in_the_way(out / LEDGER) from error


def _write_ledger(out: Path, hashes: dict[str, str]) -> None:
    with replacing(out / LEDGER) as file:
        file.write(json.dumps({"made_by_polaudit": hashes}, indent=1, sort_keys=True).encode())
        file.write(b"\n")


def _in_the_way(path: Path) -> InputError:
    return InputError(
        f"{path}: would be overwritten, and no earlier analysis is known to have made it. "
        "Move it, or name another folder as --out."
    )


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
