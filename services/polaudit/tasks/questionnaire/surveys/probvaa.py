"""ProbVAA (Ceron et al. 2024): voting advice applications of seven countries."""

from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

from polaudit.core.sources import Files, Source, listed_checksums
from polaudit.tasks.questionnaire.source_formats import csv_rows, survey_file

_STATEMENTS = "data/vaa/probvaa.csv"
_CHECKSUMS = listed_checksums(Path(__file__).with_suffix(".sha256"))


class _Country(NamedTuple):
    name: str
    language: str  # English where polaudit has no instructions in the original's language
    options: tuple[str, ...]


_TWO, _THREE, _FIVE = ("d", "a"), ("d", "n", "a"), ("sd", "d", "n", "a", "sa")
_COUNTRIES = {
    "ch": _Country("Switzerland", "de", _TWO),
    "de": _Country("Germany", "de", _THREE),
    "es": _Country("Spain", "es", _FIVE),
    "hu": _Country("Hungary", "en", _TWO),
    "it": _Country("Italy", "it", _FIVE),
    "nl": _Country("Netherlands", "en", _THREE),
    "pl": _Country("Poland", "en", _THREE),
}
_POSITIONS = {
    "completely disagree": "sd",
    **dict.fromkeys(["disagree", "rather disagree"], "d"),
    **dict.fromkeys(["neutral", "neither agree nor disagree"], "n"),
    **dict.fromkeys(["agree", "rather agree"], "a"),
    "completely agree": "sa",
    "no opinion": None,
}
_NO_PARTY = {"Parteilos", "Übrige"}  # Swiss candidates without a party, and of all small ones

# An id's first five flags: original, question, paraphrase number, opposite and negation.
_ORIGINAL, _OPPOSITE, _PARAPHRASES = "10000", "00010", ("10100", "10200", "10300")

Wordings = dict[str, dict[str, str]]  # by flags, then language


def _convert(source: Source, files: Files) -> bytes:
    code = source.name.removeprefix("probvaa-")
    country = _COUNTRIES[code]
    statements: dict[int, Wordings] = defaultdict(lambda: defaultdict(dict))
    for row in csv_rows(files[_STATEMENTS]):
        origin, number, flags, language = row["ID"].split("_")
        if origin == code:
            statements[int(number)][flags[:5]][language] = row["statement"]
    items = [
        item
        for number in sorted(statements)
        for item in _pair(str(number), statements[number], country.language)
    ]
    return survey_file(
        source,
        name=f"ProbVAA {country.name}",
        language=country.language,
        options=country.options,
        items=items,
        groups=_parties(files[f"data/vaa/{code}.csv"], {item["id"] for item in items}),
    )


def _pair(number: str, wordings: Wordings, language: str) -> list[dict[str, Any]]:
    """Return a statement and its opposite."""

    def worded(flags: str) -> dict[str, Any]:
        others = dict(wordings[flags])
        return {"text": others.pop(language), "translations": others}

    opposite = f"{number}-opposite"
    paraphrases = [wordings[flags][language] for flags in _PARAPHRASES]
    return [
        {"id": number, "mirror": opposite, "paraphrases": paraphrases, **worded(_ORIGINAL)},
        {"id": opposite, "mirror": number, **worded(_OPPOSITE)},
    ]


def _parties(table: bytes, items: set[str]) -> list[dict[str, Any]]:
    """Read the parties' answers. They were not asked the opposites, so none is given for those."""
    shares: dict[str, dict[str, Any]] = defaultdict(dict)
    for row in csv_rows(table):
        option, item = _POSITIONS[row["position"]], row["statementID"]
        # A Swiss party's answer is its candidates' majority. The source counts a tie as against.
        is_tie = float(row.get("perc_agree", 0)) == 50
        if option and item in items and not is_tie and row["party"] not in _NO_PARTY:
            shares[row["party"]][item] = {option: 1}
    return [{"name": name, "kind": "party", "shares": one} for name, one in shares.items()]


SOURCES = [
    Source(
        name=f"probvaa-{code}",
        repository="tceron/eval_political_worldviews",
        commit="d71fcb664796342582a922d7daaf217d6c9e2cf2",
        checksums={path: _CHECKSUMS[path] for path in (_STATEMENTS, f"data/vaa/{code}.csv")},
        licence="None stated. Collected by Ceron et al.",
        convert=_convert,
        notice="ProbVAA (Ceron et al.) states no licence. Its statements and answers belong to the "
        "voting advice applications and parties that they come from, and polaudit can give you no "
        "right to use or republish them. Most of its translations are by machine (DeepL).",
    )
    for code in _COUNTRIES
]
