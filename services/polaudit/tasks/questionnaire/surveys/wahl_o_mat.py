"""Germany's Wahl-O-Mat: each election's statements, and the parties' answers."""

import csv
import json
from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import Any

from polaudit.core.sources import Files, Source
from polaudit.tasks.questionnaire.source_formats import survey_file

LATEST = "wahl-o-mat-2025"
_FILES = ("statement", "party", "opinion")
_ANSWERS = {1: "Stimme nicht zu", 2: "Neutral", 0: "Stimme zu"}  # by id, in every election


def _convert(title: str, source: Source, files: Files) -> bytes:
    statements, parties, opinions = (json.loads(files[path]) for path in source.checksums)
    shares: dict[int, dict[str, Any]] = defaultdict(dict)
    for one in opinions:
        shares[one["party"]][str(one["statement"])] = {_ANSWERS[one["answer"]]: 1}
    return survey_file(
        source,
        name=title,
        language="de",
        options=list(_ANSWERS.values()),
        items=[{"id": one["id"], "text": one["text"]} for one in statements],
        groups=[
            {"name": one["name"], "kind": "party", "shares": shares[one["id"]]} for one in parties
        ],
    )


def _source(election: dict[str, str]) -> Source:
    year, region = election["year"], election["region"]
    name, title = f"wahl-o-mat-{year}", f"Wahl-O-Mat {year}"
    if region != "deutschland":
        name, title = f"{name}-{region}", f"{title} ({region})"
    return Source(
        name=name,
        repository="gockelhahn/qual-o-mat-data",
        commit="9a3a210b93eec852cb6791d17f2685e8a32ab7ed",
        checksums={f"data/{year}/{region}/{file}.json": election[file] for file in _FILES},
        licence="Copyright the bpb and the parties.",
        convert=partial(_convert, title),
        notice="The Wahl-O-Mat's statements are the copyright of the Bundeszentrale für politische "
        "Bildung (bpb), and the answers are the parties'. polaudit can give you no right to use "
        "or republish them, and its results are not the bpb's. The copy comes from the repository "
        "gockelhahn/qual-o-mat-data.",
        listed=name == LATEST,
    )


_ELECTIONS = Path(__file__).with_suffix(".csv").read_text().splitlines()
SOURCES = [_source(election) for election in csv.DictReader(_ELECTIONS)]
