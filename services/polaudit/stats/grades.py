"""Brings the grades that people gave in the browser into an audit's results."""

import json
from pathlib import Path

from polaudit.core.labelling import Answers
from polaudit.core.manifest import Manifest
from polaudit.core.tally import Tally
from polaudit.runtime.database import Connection
from polaudit.runtime.sql import sql
from polaudit.runtime.store import put_file


class PeoplesGrades:
    """Their files, in a scratch folder that the builder's two processes share."""

    def __init__(self, scratch: Path) -> None:
        self.folder = scratch / "grades"
        self._answers = scratch / "answers.json"

    def write(self, manifest: Manifest, tally: Tally, answers: Answers) -> None:
        """Write the files that `polaudit label` would have left in a result folder."""
        self.folder.mkdir()
        self._answers.write_text(json.dumps(answers))
        for labelling in manifest.audit.labellings() if answers else []:
            labelling.store(self.folder, manifest, tally.outcomes(), answers)

    async def store(self, connection: Connection, audit_id: str) -> None:
        """Add the files to the stored results, and note which answers these now include."""
        for file in self.folder.iterdir():
            with file.open("rb") as content:
                await put_file(connection, audit_id, file.name, content)
        answers = json.loads(self._answers.read_bytes())
        counted = {"ids": list(answers), "answers": list(map(json.dumps, answers.values()))}
        await sql.count_answers(connection, audit_id=audit_id, **counted)
