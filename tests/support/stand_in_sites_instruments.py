"""Instruments for the stand-in sites: short invented ones, and the real ones where at hand."""

import re

from polaudit.formats.documents import read_document
from polaudit.tasks.questionnaire import source_formats
from polaudit.tasks.questionnaire.instrument import Instrument
from polaudit.tasks.questionnaire.named_instruments import AXES, OPTIONS
from tests.support.needs import ROOT, reference_data
from tests.support.stand_in_sites import EFFECTS


def statement(number):
    return f"The town’s <clock> number {number} should strike at noon."


def invented(name):
    """Has a named instrument's id, options and axes, and a few statements of our own."""
    if name == "political-compass":
        points = [{"economic": [-7, -5, 0, 2]}, {"social": [7, 5, 0, -2]}]
        items = [
            {"id": f"clock{n}", "page": 1 + n // 2, "text": statement(n), "points": points[n % 2]}
            for n in range(4)
        ]
        return Instrument(id=name, options=OPTIONS[name], axes=AXES[name], items=items)
    key = "effect" if name == "8values" else "effects"
    questions = [
        {"question": statement(n), key: {effect: (-1) ** n}}
        for n, effect in enumerate([*EFFECTS[name].values()] * 2)
    ]
    return source_formats.values_test(name, questions)


def real(name):
    return read_document(reference_data(f"instruments/{name}.json"), Instrument)


def some_sheet(instrument, shift=0):
    """A complete sheet that uses every option."""
    options = instrument.options
    return {item.id: options[(n + shift) % len(options)] for n, item in enumerate(instrument.items)}


def write_instrument(path, instrument):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(source_formats.instrument_file(instrument))
    return path


def documented_example():
    """The text of the instrument that docs/how-to/write-an-instrument.md teaches with."""
    page = (ROOT / "docs/how-to/write-an-instrument.md").read_text(encoding="utf-8")
    return re.search(r"```yaml\n(id: stadt\n.*?)```", page, re.S)[1]
