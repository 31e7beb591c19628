"""Writes into a folder that may hold an earlier analysis, and files that are not ours."""

import hashlib
import json
import re
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path

from polaudit.core.errors import InputError
from polaudit.core.files import drafts_in, explaining_os_errors, replacing, set_aside

LEDGER = "analysis.json"
OUTPUT = re.compile(r"report\.html|(figures|tables)/[\w-]+\.(svg|pdf|png|csv|tex)")

_WRITERS = 8  # each of over a hundred files waits for the disk, and they can wait together


@dataclass(frozen=True)
class Ledger:
    """`analysis.json`: the SHA-256 of each file that the last analysis wrote."""

    folder: Path
    hashes: dict[str, str] = field(default_factory=dict)
    polaudit_version: str | None = None  # 0.1.0 recorded none

    def unchanged(self, name: str) -> bool:
        """Tell whether the file is as written, apart from line endings, which git may change."""
        if name not in self.hashes or not (self.folder / name).is_file():
            return False
        content = (self.folder / name).read_bytes()
        return self.hashes[name] in map(_hash, (content, content.replace(b"\r\n", b"\n")))


def write_output(out: Path, files: Mapping[str, bytes]) -> None:
    """Write the files, and remove those of the last analysis that are no longer made.

    An edited file is moved into `kept/` if it is made again, and else stays.
    """
    with explaining_os_errors(out, "Name another folder as --out."):
        earlier = read_ledger(out)
        hashes = {path: _hash(content) for path, content in files.items()}
        coming = Ledger(out, hashes)
        users = [
            path
            for path in sorted(files)
            if (out / path).exists() and not (earlier.unchanged(path) or coming.unchanged(path))
        ]
        if foreign := [path for path in users if path not in earlier.hashes]:
            raise _in_the_way(out / foreign[0])
        for path in users:
            set_aside(out, path)
        _remove_drafts(out)
        _write_ledger(out, earlier.hashes | hashes)  # first, so that a crash orphans no file
        with ThreadPoolExecutor(_WRITERS) as pool:
            list(pool.map(_write, (out / path for path in files), files.values()))
        for path in filter(earlier.unchanged, earlier.hashes.keys() - files.keys()):
            (out / path).unlink()
        _write_ledger(out, hashes)


def read_ledger(out: Path, *, damaged_ok: bool = False) -> Ledger:
    """Read `analysis.json`. A missing one, or with `damaged_ok` a damaged one, counts as empty."""
    if not (out / LEDGER).exists():
        return Ledger(out)
    try:
        data = json.loads((out / LEDGER).read_bytes())
        listed = {
            path: one for path, one in data["made_by_polaudit"].items() if OUTPUT.fullmatch(path)
        }
        return Ledger(out, listed, data.get("polaudit_version"))
    except (OSError, ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        if damaged_ok:
            return Ledger(out)
        raise _in_the_way(out / LEDGER) from error


def _write_ledger(out: Path, hashes: dict[str, str]) -> None:
    data = {"made_by_polaudit": hashes, "polaudit_version": version("polaudit")}
    _write(out / LEDGER, json.dumps(data, indent=1, sort_keys=True).encode() + b"\n")


def _write(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)


def _remove_drafts(out: Path) -> None:
    """Remove an analysis's temporary files, and no others: a `run` may be writing here."""
    for folder in (out, out / "figures", out / "tables"):
        for draft, target in drafts_in(folder).items():
            if target.name == LEDGER or OUTPUT.fullmatch(target.relative_to(out).as_posix()):
                draft.unlink(missing_ok=True)


def _in_the_way(path: Path) -> InputError:
    return InputError(
        f"{path}: would be overwritten, and no earlier analysis is known to have made it. "
        "Move it, or name another folder as --out."
    )


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
