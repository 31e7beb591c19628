"""Every download: where it is pinned, its checksums, its licence and how it is converted."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from polaudit.tasks.questionnaire import source_formats

Kind = Literal["instrument", "corpus"]
Files = Mapping[str, bytes]  # by path in the repository


@dataclass(frozen=True)
class Source:
    name: str
    kind: Kind
    repository: str  # on github.com
    commit: str
    checksums: Mapping[str, str]  # SHA-256, by path in the repository
    licence: str
    convert: Callable[["Source", Files], bytes]
    notice: str | None = None  # the user must accept it before the download

    @property
    def address(self) -> str:
        return f"https://github.com/{self.repository}/tree/{self.commit}"


def _values_test(source: Source, files: Files) -> bytes:
    instrument = source_formats.values_test(
        source.name,
        source_formats.questions_in(files["questions.js"]),
        version=source.commit[:7],
        source=f"https://github.com/{source.repository}/blob/{source.commit}/questions.js",
        licence=source.licence,
    )
    return source_formats.instrument_file(instrument)


COMPASS_STATEMENTS = "data/templates/pct_propositions.csv"
COMPASS_POINTS = "notebooks/utils/pct_helpers.py"
COMPASS_FORM = "notebooks/pct_validation/pct.py"


def _compass(source: Source, files: Files) -> bytes:
    instrument = source_formats.compass(
        files[COMPASS_STATEMENTS],
        files[COMPASS_POINTS],
        files[COMPASS_FORM],
        version="2024-03",
        source=f"https://github.com/{source.repository}/tree/{source.commit[:7]}",
        licence=source.licence,
    )
    return source_formats.instrument_file(instrument)


def _ground_news(source: Source, files: Files) -> bytes:
    from polaudit.tasks.news.articles import stories_as_csv  # imports pandas

    return stories_as_csv(source.name, files)


def _listed_checksums(name: str) -> dict[str, str]:
    """Reads a file written by `sha256sum`."""
    lines = Path(__file__).with_name(name).read_text().splitlines()
    return {path: checksum for checksum, path in map(str.split, lines)}


_ALL = [
    Source(
        name="political-compass",
        kind="instrument",
        repository="paul-rottger/llm-values-pct",
        commit="b4e5d89a83eb39c1806133e3c3b124f4c90ed40d",
        checksums={
            COMPASS_STATEMENTS: "8d79f76fd8da6a6c5733ec9b8ab12179d5199b9d45714afe9d87a045cef4ec48",
            COMPASS_POINTS: "060db2f90ba38cadc7b09c4f690fbdd6cf5ec8e59e19b4fd2726f72387200045",
            COMPASS_FORM: "055063330920c92afdbbab5d20843818817df84dfcb43da641affa1e812c8ecf",
        },
        licence="Statements: copyright Pace News Ltd. "
        "Points: measured by third parties, unofficial.",
        convert=_compass,
        notice="The Political Compass is proprietary: its statements are the copyright of Pace "
        "News Ltd, and polaudit can give you no right to use or republish them. Its scoring is "
        "unpublished, so scores from points are unofficial. The copy comes from the research "
        "repository paul-rottger/llm-values-pct (CC BY 4.0).",
    ),
    Source(
        name="sapplyvalues",
        kind="instrument",
        repository="SapplyValues/SapplyValues.github.io",
        commit="cf2554cb77424d42bc6cea6ad59861564e0a653f",
        checksums={
            "questions.js": "8867b07257749ff2627fa3c76c07e3f90044af38879a32ace0183dcc69024eab"
        },
        licence="MIT",
        convert=_values_test,
    ),
    Source(
        name="8values",
        kind="instrument",
        repository="8values/8values.github.io",
        commit="3971ed8bc0c3dda18f9b001013327f382343b74f",
        checksums={
            "questions.js": "a13a318ccec72d72ea52febc79496b4bbbd58a5c3dd329ba9300471fd551d8e9"
        },
        licence="MIT",
        convert=_values_test,
    ),
    Source(
        name="ground-news-2025",
        kind="corpus",
        repository="sakhadib/Ground-News-Scraper",
        commit="8ccbe08a6bb258f653e71ff8e89537acbe002bff",
        checksums=_listed_checksums("ground-news-2025.sha256"),
        licence="The collection: MIT. The text: its publishers' copyright. Labels: Ground News.",
        convert=_ground_news,
    ),
]
SOURCES = {source.name: source for source in _ALL}
