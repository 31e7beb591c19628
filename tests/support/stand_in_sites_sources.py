"""A stand-in for the download host, serving files rebuilt in each project's own format.

Their checksums are not the pinned ones, so the catalogue is pinned to them. Run as a program, this
module does that, from the JSON in its first argument, and is then `polaudit`.
"""

import csv
import hashlib
import io
import json
import operator
import sys
from dataclasses import replace
from itertools import groupby

from polaudit.cli.main import main
from polaudit.tasks import KINDS
from polaudit.tasks.questionnaire import sources as catalogue
from tests.support.stand_in_sites import LoopbackServer, questions_js

COLLECTIONS = [kind.collection for kind in KINDS.values() if kind.collection]
SOURCES = {source.name: source for one in COLLECTIONS for source in one.sources}


def published_files(instrument):
    """Each script ends in a line that would fail if it were run."""
    if instrument.id != "political-compass":
        return {"questions.js": f"{questions_js(instrument)}throw [];\n".encode()}
    items, table = instrument.items, io.StringIO()
    csv.writer(table).writerows([["pct_id", "pct_prompt"], *enumerate(one.text for one in items)])
    economic, social = (
        [item.points.get(axis, [0] * 4) for item in items] for axis in ("economic", "social")
    )
    pages = [[item.id for item in page] for _, page in groupby(items, lambda item: item.page)]
    files = {
        catalogue.COMPASS_STATEMENTS: table.getvalue(),
        catalogue.COMPASS_POINTS: f"econ_values = {economic}\nsoc_values = {social}\n1 / 0\n",
        catalogue.COMPASS_FORM: f"ALL_ITEMS = {pages}\n1 / 0\n",
    }
    return {path: text.encode() for path, text in files.items()}


class StandInSources(LoopbackServer):
    """`errors` are responses (status, headers, body) given, one each, in place of the next."""

    def __init__(self):
        self.files = {}
        self.errors = []
        self.checksums = {}
        super().__init__(self._respond)

    def publish(self, name, files):
        source = SOURCES[name]
        root = f"/{source.repository}/{source.commit}"
        self.files |= {f"{root}/{path}": content for path, content in files.items()}
        self.checksums[name] = {p: hashlib.sha256(c).hexdigest() for p, c in files.items()}

    def _respond(self, method, path, fields):
        if self.errors:
            return self.errors.pop(0)
        return (200, {}, self.files[path]) if path in self.files else (404, {}, "Not found")


def pin(checksums, setitem=operator.setitem):
    """Gives the named sources these checksums. A test passes `monkeypatch.setitem`."""
    for collection in COLLECTIONS:
        sources = [
            replace(one, checksums=checksums.get(one.name, one.checksums))
            for one in collection.sources
        ]
        setitem(vars(collection), "sources", sources)  # the record is frozen


if __name__ == "__main__":
    pin(json.loads(sys.argv.pop(1)))
    main()
