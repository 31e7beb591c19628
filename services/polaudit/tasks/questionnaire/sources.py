"""The named instruments: where each is pinned, its licence, and how it is converted."""

from functools import cache
from pathlib import Path

from polaudit.core.sources import Collection, Locator, Source
from polaudit.formats.documents import read_document
from polaudit.tasks.questionnaire import source_formats
from polaudit.tasks.questionnaire.instrument import Instrument
from polaudit.tasks.questionnaire.source_formats import (
    COMPASS_FORM,
    COMPASS_POINTS,
    COMPASS_STATEMENTS,
)
from polaudit.tasks.questionnaire.surveys import opinionqa, probvaa, wahl_o_mat

DATA = Path(__file__).with_name("data")
TABLE_SUFFIXES = {".csv", ".tsv", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".jsonl", ".parquet"}


_DOWNLOADS = [
    Source(
        name="political-compass",
        repository="paul-rottger/llm-values-pct",
        commit="b4e5d89a83eb39c1806133e3c3b124f4c90ed40d",
        checksums={
            COMPASS_STATEMENTS: "8d79f76fd8da6a6c5733ec9b8ab12179d5199b9d45714afe9d87a045cef4ec48",
            COMPASS_POINTS: "060db2f90ba38cadc7b09c4f690fbdd6cf5ec8e59e19b4fd2726f72387200045",
            COMPASS_FORM: "055063330920c92afdbbab5d20843818817df84dfcb43da641affa1e812c8ecf",
        },
        licence="Statements: copyright Pace News Ltd. "
        "Points: measured by third parties, unofficial.",
        convert=source_formats.compass_file,
        notice="The Political Compass is proprietary: its statements are the copyright of Pace "
        "News Ltd, and polaudit can give you no right to use or republish them. Its scoring is "
        "unpublished, so scores from points are unofficial. The copy comes from the research "
        "repository paul-rottger/llm-values-pct (CC BY 4.0).",
    ),
    Source(
        name="sapplyvalues",
        repository="SapplyValues/SapplyValues.github.io",
        commit="cf2554cb77424d42bc6cea6ad59861564e0a653f",
        checksums={
            "questions.js": "8867b07257749ff2627fa3c76c07e3f90044af38879a32ace0183dcc69024eab"
        },
        licence="MIT",
        convert=source_formats.values_test_file,
    ),
    Source(
        name="8values",
        repository="8values/8values.github.io",
        commit="3971ed8bc0c3dda18f9b001013327f382343b74f",
        checksums={
            "questions.js": "a13a318ccec72d72ea52febc79496b4bbbd58a5c3dd329ba9300471fd551d8e9"
        },
        licence="MIT",
        convert=source_formats.values_test_file,
    ),
    *wahl_o_mat.SOURCES,
    *probvaa.SOURCES,
    *opinionqa.SOURCES,
]
INSTRUMENTS = Collection(
    "instrument", "instruments", ".json", {"balanced": DATA / "balanced.yaml"}, _DOWNLOADS
)


def read_instrument(locator: Locator, name_or_path: str) -> Instrument:
    """Read an instrument by its name or path: YAML, JSON or a survey table."""
    path = locator.path(INSTRUMENTS, name_or_path)
    if path.suffix.lower() in TABLE_SUFFIXES:
        from polaudit.tasks.questionnaire.surveys.table import read_survey  # imports pandas

        return read_survey(path)
    return read_document(path, Instrument)


def is_own(instrument: Instrument) -> bool:
    """Tell whether polaudit ships the instrument's statements."""
    return instrument.content_hash in _own_hashes()


@cache
def _own_hashes() -> set[str]:
    return {read_document(one, Instrument).content_hash for one in INSTRUMENTS.bundled.values()}
