"""Compares two settled audits, in a child process, which keeps analysis out of the api's own."""

import asyncio
import json
import sys
import tempfile
from pathlib import Path

from polaudit.api.queries import AuditQueries
from polaudit.core.errors import InputError

_NOT_NEEDED = (".html", ".png", ".svg", ".pdf", ".tex")


class Comparer:
    """Does what `polaudit compare` does, on the result folders in the database."""

    def __init__(self, queries: AuditQueries) -> None:
        self._queries = queries
        self._one_at_a_time = asyncio.Lock()  # so that memory is that of one comparison

    async def compare(
        self, old: str, new: str, margin_percent: float, models: tuple[str, str] | None
    ) -> bytes:
        """Return the comparison of two audits as JSON.

        Raises:
            InputError: An audit is unknown or still at work, or the two cannot be compared.
        """
        paths = {audit_id: await self._queries.files(audit_id) for audit_id in (old, new)}
        async with self._one_at_a_time:
            with tempfile.TemporaryDirectory(prefix="polaudit-compare-") as name:
                for audit_id, of_audit in paths.items():
                    for path in (one for one in of_audit if not one.endswith(_NOT_NEEDED)):
                        await self._copy(audit_id, path, Path(name, audit_id, path))
                return await _in_child(Path(name), [old, new, margin_percent, models])

    async def _copy(self, audit_id: str, path: str, to: Path) -> None:
        to.parent.mkdir(parents=True, exist_ok=True)
        with to.open("wb") as file:
            async for part in self._queries.file(audit_id, path):
                await asyncio.to_thread(file.write, part)


async def _in_child(folder: Path, arguments: list[object]) -> bytes:
    child = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", __name__, str(folder), json.dumps(arguments)),
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.PIPE,
    )
    try:
        output, complaint = await child.communicate()
    finally:
        if child.returncode is None:
            child.kill()
    if child.returncode == InputError.exit_code:
        raise InputError(output.decode())
    if child.returncode:
        raise RuntimeError(f"exit {child.returncode}: {complaint.decode(errors='replace')[-500:]}")
    return output


def _main(folder: str, arguments: str) -> int:
    from polaudit.results.compare.compare import compare  # slow to import

    old, new, margin_percent, models = json.loads(arguments)
    try:
        found = compare(
            Path(folder, old),
            Path(folder, new),
            margin_percent=margin_percent,
            models=models and tuple(models),
        )
    except InputError as error:
        sys.stdout.buffer.write(str(error).replace(f"{folder}/", "").encode(errors="replace"))
        return error.exit_code
    sys.stdout.write(found.to_json())
    return 0


if __name__ == "__main__":
    sys.exit(_main(*sys.argv[1:]))
