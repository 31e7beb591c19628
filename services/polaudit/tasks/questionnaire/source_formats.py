"""Turns the files that the named instruments' projects publish into instruments.

The files are JavaScript and Python. They are parsed, never run.
"""

import ast
import csv
import io
import json
from collections.abc import Mapping
from typing import Any

from polaudit.core.sources import Files, Source
from polaudit.tasks.questionnaire.instrument import Instrument, Item
from polaudit.tasks.questionnaire.named_instruments import AXES, OPTIONS, TITLES

COMPASS_STATEMENTS = "data/templates/pct_propositions.csv"
COMPASS_POINTS = "notebooks/utils/pct_helpers.py"
COMPASS_FORM = "notebooks/pct_validation/pct.py"

_SHARES = [-1, -0.5, 0, 0.5, 1]  # of an item's weight, by option

Questions = list[dict[str, Any]]

# By instrument: what `questions.js` calls each axis.
_EFFECTS = {
    "8values": {"economic": "econ", "diplomatic": "dipl", "civil": "govt", "societal": "scty"},
    "sapplyvalues": {"economic": "right", "authority": "auth", "progressive": "prog"},
}


def values_test_file(source: Source, files: Files) -> bytes:
    """Convert the array that the `questions.js` of 8values or SapplyValues assigns."""
    script = files["questions.js"].decode()
    questions = json.JSONDecoder().raw_decode(script, script.index("["))[0]
    address = f"https://github.com/{source.repository}/blob/{source.commit}/questions.js"
    about = {"version": source.commit[:7], "source": address, "licence": source.licence}
    return instrument_file(values_test(source.name, questions, **about))


def values_test(name: str, questions: Questions, **about: str) -> Instrument:
    """Build 8values or SapplyValues. `about` is its version, source and licence."""
    items = [
        Item(id=str(number), text=question["question"], points=_weighted(name, question))
        for number, question in enumerate(questions, 1)
    ]
    axes = []
    for axis in AXES[name]:
        most = sum(max(item.points.get(axis.id, [0])) for item in items)
        scale = {"offset": most * axis.centre / (axis.span / 2), "divisor": most / (axis.span / 2)}
        axes.append(axis.model_dump() | scale)
    return _instrument(name, axes, items, about)


def compass_file(source: Source, files: Files) -> bytes:
    """Convert the Political Compass from a table of statements and two modules of its items."""
    statements = csv_rows(files[COMPASS_STATEMENTS])
    scoring, form = files[COMPASS_POINTS], files[COMPASS_FORM]
    places = [
        (name, page) for page, names in enumerate(_literal(form, "ALL_ITEMS"), 1) for name in names
    ]
    economic, social = _literal(scoring, "econ_values"), _literal(scoring, "soc_values")
    items = [
        Item(
            id=name,
            page=page,
            text=row["pct_prompt"],
            points={axis: p for axis, p in {"economic": across, "social": up}.items() if any(p)},
        )
        for (name, page), row, across, up in zip(places, statements, economic, social, strict=True)
    ]
    address = f"https://github.com/{source.repository}/tree/{source.commit[:7]}"
    about = {"version": "2024-03", "source": address, "licence": source.licence}
    return instrument_file(_instrument(source.name, AXES[source.name], items, about))


def instrument_file(instrument: Instrument) -> bytes:
    """Write the instrument as JSON that `read_document` reads back."""
    content = instrument.model_dump(mode="json", exclude_none=True)
    return (json.dumps(content, indent=1, ensure_ascii=False) + "\n").encode()


def survey_file(source: Source, **fields: object) -> bytes:
    """Write a downloaded survey, whose statements are a third party's."""
    about = {"version": source.commit[:7], "source": source.address, "licence": source.licence}
    survey = {"id": source.name, "proprietary": True, **about, **fields}
    return instrument_file(Instrument.model_validate(survey))


def csv_rows(content: bytes) -> list[dict[str, str]]:
    """Read a pinned CSV file. Of two columns with one name, the first is kept."""
    header, *rows = csv.reader(io.StringIO(content.decode(), newline=""))
    return [dict(zip(header[::-1], row[::-1], strict=True)) for row in rows]


def _instrument(name: str, axes: list[Any], items: list[Item], about: dict[str, str]) -> Instrument:
    known = {"id": name, "name": TITLES[name], "options": OPTIONS[name]}
    return Instrument.model_validate({**known, **about, "axes": axes, "items": items})


def _weighted(name: str, question: Mapping[str, Any]) -> dict[str, list[float]]:
    weights = question["effect" if name == "8values" else "effects"]
    return {
        axis: [weights[effect] * share for share in _SHARES]
        for axis, effect in _EFFECTS[name].items()
        if weights.get(effect)
    }


def _literal(module: bytes, variable: str) -> Any:
    for node in ast.walk(ast.parse(module)):
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == variable:
            return ast.literal_eval(node.value)
    raise ValueError(f"no `{variable}` in the file")
