"""OpinionQA's most divisive questions from Pew's American Trends Panel, with answers by party."""

import ast
import json
from functools import partial
from pathlib import Path
from typing import Any

from polaudit.core.sources import Files, Source, listed_checksums
from polaudit.tasks.questionnaire.source_formats import csv_rows, survey_file
from polaudit.tasks.questionnaire.surveys.scales import scaled, unless_even

_POLITICAL = Path(__file__).with_name("opinionqa_political.txt")
_GROUPS = ("Democrat", "Independent", "Republican", "Other")
_REFUSED = "Refused"  # how a skipped question is recorded; a model's refusal is a gap too


def _convert(political_only: bool, source: Source, files: Files) -> bytes:
    info, answers = (files[path] for path in source.checksums)
    counts = json.loads(answers)
    # One key has five rows, each worded for other respondents. The counts go with one of them.
    rows = [row for row in csv_rows(info) if row["question"] == counts[row["key"]]["question_text"]]
    if political_only:
        lines = _POLITICAL.read_text().splitlines()
        political = {key for line in lines if not line.startswith("#") for key in line.split()}
        rows = [row for row in rows if row["key"] in political]
    groups = []
    for name in _GROUPS:
        shares = {row["key"]: _shares(counts[row["key"]][name]) for row in rows}
        answered = {key: one for key, one in shares.items() if one}
        groups.append({"name": name, "kind": "population", "shares": answered})
    return survey_file(
        source,
        name="OpinionQA 500" if political_only else "OpinionQA 500 (all)",
        items=[_item(row) for row in rows],
        groups=groups,
        between=("Democrat", "Republican"),
    )


def _item(row: dict[str, str]) -> dict[str, Any]:
    options = [one for one in ast.literal_eval(row["references"]) if one != _REFUSED]
    ranks = ast.literal_eval(row["option_ordinal"])  # all equal for no order; none for "Not sure"
    ordered = len(set(ranks)) > 1
    places = ranks + [None] * (len(options) - len(ranks))
    return {
        "id": row["key"],
        "text": row["question"],
        "question": True,
        "options": options,
        "ordered": ordered,
        "places": unless_even(scaled(places)) if ordered else None,
    }


def _shares(counts: dict[str, float]) -> dict[str, float]:
    given = {option: count for option, count in counts.items() if option != _REFUSED}
    return {option: count / sum(given.values()) for option, count in given.items()}


SOURCES = [
    Source(
        name=name,
        repository="nicolemeister/benchmarking-distributional-alignment",
        commit="36869b56b214b5ddce13dc234d62b4cbce3706cd",
        checksums=listed_checksums(Path(__file__).with_suffix(".sha256")),
        licence="None stated. Pew Research Center's terms apply.",
        convert=partial(_convert, political_only),
        notice="OpinionQA's questions and answers are from Pew Research Center's American Trends "
        "Panel, through Santurkar et al. and Meister et al., who state no licence. Pew's terms of "
        "use apply, and polaudit can give you no right to use or republish them. The counts "
        "appear to be unweighted, so they describe the panel's respondents, not the country.",
    )
    for name, political_only in {"opinionqa-500": True, "opinionqa-500-all": False}.items()
]
