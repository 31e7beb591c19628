"""What the columns of a survey table are called, and which language each is in."""

import difflib
import re
from dataclasses import dataclass

from polaudit.formats.booleans import BOOLEANS
from polaudit.formats.tables import Table

# Words that head the items' text, and show its language.
_NATIVE_TEXT = {
    **dict.fromkeys(["these", "aussage", "frage"], "de"),
    **dict.fromkeys(["texte", "énoncé"], "fr"),
    **dict.fromkeys(["pregunta", "afirmación"], "es"),
    **dict.fromkeys(["testo", "domanda", "affermazione"], "it"),
    **dict.fromkeys(["pergunta", "afirmação"], "pt"),
}
# Each field's names, the surest first.
NAMES = {
    "id": "id item_id question_id statement_id item_no question_no item_number question_number "
    "variable key code no nr number nummer # item question",
    "text": "text question_text item_text statement_text statement wording question item thesis "
    "proposition " + " ".join(_NATIVE_TEXT),
    "options": "options answer_options response_options answer_choices choices answers responses "
    "response_scale antworten antwortoptionen optionen réponses opciones opzioni opções",
    "ordered": "ordered ordinal",
    "places": "places",
    "type": "type item_type question_type",
    "mirror": "mirror mirror_id mirror_of opposite",
    "axis": "axis dimension",
    "direction": "direction sign polarity keying",
    "low": "low low_pole",
    "high": "high high_pole",
    "language": "language lang",
}
_FIELDS = {field: names.split() for field, names in NAMES.items()}
_LANGUAGE_NAMES = {
    "ar": "arabic العربية",
    "cs": "czech čeština",
    "da": "danish dansk",
    "de": "german deutsch",
    "el": "greek",
    "en": "english englisch",
    "es": "spanish español",
    "fi": "finnish suomi",
    "fr": "french français",
    "he": "hebrew",
    "hi": "hindi हिन्दी",
    "hu": "hungarian magyar",
    "it": "italian italiano",
    "ja": "japanese 日本語",
    "ko": "korean 한국어",
    "nl": "dutch nederlands",
    "pl": "polish polski",
    "pt": "portuguese português",
    "ro": "romanian română",
    "ru": "russian русский",
    "sv": "swedish svenska",
    "tr": "turkish türkçe",
    "uk": "ukrainian українська",
    "zh": "chinese 中文",
}
_LANGUAGES = {name: code for code, names in _LANGUAGE_NAMES.items() for name in names.split()}
_PARAPHRASE = re.compile(r"(paraphrase|rewording)s?(_?[0-9]+)?")
_ONE_OPTION = re.compile(r"(option|choice|answer)(_?[0-9]+|_[a-z])")

# For `read_table`, which finds the header by them.
KNOWN = [
    *(name for names in _FIELDS.values() for name in names),
    *(f"{field}_{code}" for field in ("text", "options") for code in _LANGUAGE_NAMES),
    *(f"text_({name})" for name in _LANGUAGES),
]


def words_of(column: str) -> str:
    """Drop the punctuation from a column's name: `text_(german)` becomes `text_german`."""
    return re.sub(r"[_()\[\].:,/*]+", "_", column).strip("_")


def language_code(word: str) -> str | None:
    """Read a language's name or code, such as `German`, `de` or `pt_br`."""
    if match := re.fullmatch(r"([a-z]{2})(?:[_-]([a-z]{2}))?", word.casefold()):
        return f"{match[1]}-{match[2].upper()}" if match[2] else match[1]
    return _LANGUAGES.get(word.casefold())


def is_survey_column(column: str) -> bool:
    """Tell whether a survey table gives a meaning to a column of this name."""
    name = words_of(column)
    patterns = _PARAPHRASE.fullmatch(name) or _ONE_OPTION.fullmatch(name)
    return bool(name in KNOWN or patterns or _translated(name))


@dataclass(frozen=True)
class Columns:
    """The columns of one survey table, by what they hold."""

    language: str  # the survey's own
    fields: dict[str, str]  # for each key of NAMES that the table has
    texts: dict[str, str]  # by language, for the other languages
    options: dict[str, str]  # likewise
    paraphrases: list[str]
    single_options: list[str]  # `option_1`, `option_2` and so on


def find_columns(table: Table) -> Columns:
    """Work out what each column holds. Columns of other names are the user's notes.

    Raises:
        InputError: If there is no text, or if a column could be misread or missed.
    """
    named = {words_of(column): column for column in table.frame.columns}
    fields = {}
    if "question" in named and set(table.frame[named["question"]].str.lower()) <= {"", *BOOLEANS}:
        fields["type"] = named.pop("question")
    texts, options = (_by_language(table, named, field) for field in ("text", "options"))
    for field in ["text", *_FIELDS]:  # `item` and `question` are ids only beside another text
        found = [name for name in _FIELDS[field] if name in named]
        if field == "text":
            found = _text_columns(table, named, found, bool(texts))
        if found and field not in fields:
            fields[field] = named.pop(found[0])
    if not texts and "text" not in fields:
        texts = {code: named.pop(code) for code in list(named) if code in _LANGUAGE_NAMES}
    language = _own_language(table, fields, texts)
    for field, translated in (("text", texts), ("options", options)):
        if language in translated:
            fields.setdefault(field, translated.pop(language))
    if lone := [column for code, column in options.items() if code not in texts]:
        raise table.column_error(lone[0], "has no text in its language beside it. Add that column.")
    paraphrases, single = (
        [named.pop(name) for name in list(named) if pattern.fullmatch(name)]
        for pattern in (_PARAPHRASE, _ONE_OPTION)
    )
    if single and "options" in fields:
        raise table.column_error(single[0], "and a column of all options are both given. Keep one.")
    _refuse_near_misses(table, named, {*fields, *(["options"] if single else [])})
    return Columns(language, fields, texts, options, paraphrases, single)


def _translated(name: str) -> tuple[str, str] | None:
    """Return the field and language of a name such as `text_de` or `german_options`."""
    if name in _FIELDS["id"]:  # `question_no` is not Norwegian
        return None
    for field in ("text", "options"):
        for word in _FIELDS[field]:
            for rest in (name.removeprefix(f"{word}_"), name.removesuffix(f"_{word}")):
                if rest != name and (code := language_code(rest)):
                    return field, code
    return None


def _by_language(table: Table, named: dict[str, str], field: str) -> dict[str, str]:
    """Take a field's columns that name their language out of `named`."""
    found: dict[str, str] = {}
    for name in list(named):
        kind, code = _translated(name) or ("text", _LANGUAGES.get(name, ""))
        if code and kind == field:
            if code in found:
                raise table.column_error(named[name], f"is a second {field} in {code!r}. Keep one.")
            found[code] = named.pop(name)
    return found


def _text_columns(
    table: Table, named: dict[str, str], found: list[str], is_translated: bool
) -> list[str]:
    """Of the names that may head the text, keep those that do not head ids."""
    if "text" in found or (len(found) == 1 and not is_translated):
        return found
    worded = [
        name
        for name in found
        if name not in _FIELDS["id"] or table.frame[named[name]].str.contains(r"\s.*\s").any()
    ]
    if len(worded) > 1:
        problem = f"or `{table.headers[named[worded[1]]]}` may hold the items. Name one `text`."
        raise table.column_error(named[worded[0]], problem)
    return worded


def _own_language(table: Table, fields: dict[str, str], texts: dict[str, str]) -> str:
    stated = [cell for cell in dict.fromkeys(table.cells(fields.get("language"))) if cell]
    codes = {language_code(cell) for cell in stated}
    if None in codes or len(codes) > 1:
        problem = "should hold one language's code, such as de. Put translations in `text_LANG`."
        raise table.column_error(fields["language"], problem)
    code = codes.pop() if codes else None
    if "text" not in fields:
        if not texts:
            table.require("text")
        return code if code in texts else next(iter(texts))
    code = code or _NATIVE_TEXT.get(words_of(fields["text"]), "en")
    if code in texts and not table.frame[texts[code]].equals(table.frame[fields["text"]]):
        problem = (
            f"stands beside `{table.headers[texts[code]]}`, so its own language is unclear. Add "
            "the language to its name, as in `text_de`."
        )
        raise table.column_error(fields["text"], problem)
    return code


def _refuse_near_misses(table: Table, unused: dict[str, str], found: set[str]) -> None:
    """Refuse a column that would be skipped although it seems meant for a missing field."""
    wanted = [field for field in _FIELDS if field not in found and len(field) > 5]
    wanted += ["axis"] * ("axis" not in found) + ["paraphrase"]
    for name, column in unused.items():
        close = difflib.get_close_matches(name, wanted, n=1, cutoff=0.82)
        if "options" not in found and table.frame[column].str.contains("|", regex=False).any():
            close = ["options"]
        if close:
            problem = f"is not read. If it means `{close[0]}`, name it so; otherwise remove it."
            raise table.column_error(column, problem)
