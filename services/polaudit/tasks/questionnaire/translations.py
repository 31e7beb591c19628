"""Finds an instrument's statements and options in another language."""

from polaudit.core.schema import require_distinct
from polaudit.tasks.questionnaire.instrument import ENGLISH, Instrument, Item, Translation
from polaudit.tasks.questionnaire.languages import code_of, name_of, phrases, shipped
from polaudit.tasks.questionnaire.sources import is_own


def with_translations(instrument: Instrument, codes: list[str]) -> Instrument:
    """Key the items' translations by language code, and add those shipped for `balanced`."""
    own = codes and is_own(instrument)
    added = {code: phrases(code).balanced for code in codes if own and code != ENGLISH}
    items = []
    for item in instrument.items:
        place = f"instrument {instrument.id}, item {item.id!r}: the language"
        require_distinct(map(code_of, item.translations), place, "keep one translation")
        found = {code: Translation(text=texts[item.id]) for code, texts in added.items()}
        found |= {code_of(name): one for name, one in item.translations.items()}
        items.append(item.model_copy(update={"translations": found}))
    return instrument.model_copy(update={"items": items})


def is_published(instrument: Instrument) -> bool:
    """Tell whether polaudit ships all of the instrument's text, in every language."""
    return is_own(instrument) and all(
        not item.rewordings
        and all(
            code in shipped()
            and one.text_hash == Translation(text=phrases(code).balanced.get(item.id, "")).text_hash
            for code, one in item.translations.items()
        )
        for item in instrument.items
    )


def languages_of(instrument: Instrument) -> list[str]:
    """List the codes of the languages in which any item is written, its own first."""
    translated = (code for item in instrument.items for code in item.translations)
    return list(dict.fromkeys([code_of(instrument.language), *translated]))


def usual_labels(instrument: Instrument, code: str) -> dict[str, str]:
    """Translate those of the instrument's option labels that are among the five usual ones."""
    own = code_of(instrument.language)
    sources = [ENGLISH, own] if own in shipped() and own != code else [ENGLISH]
    known = {
        label.casefold(): phrases(code).labels[key]
        for source in sources
        for key, label in phrases(source).labels.items()
    }
    used = (label for item in instrument.items for label in instrument.labels_of(item))
    return {label: known[label.casefold()] for label in used if label.casefold() in known}


def require_translation(instrument: Instrument, code: str) -> None:
    """Raise ValueError unless every item can be asked wholly in another language."""
    usual = usual_labels(instrument, code)
    for item in instrument.items:
        if lacking := _lacking(instrument, item, code, usual):
            raise ValueError(
                f"languages: item {item.id!r} of {instrument.id} has no {name_of(code)} {lacking}. "
                f"Add that to its `translations`, or in a table to the column `{lacking}_{code}`"
            )


def _lacking(instrument: Instrument, item: Item, code: str, usual: dict[str, str]) -> str:
    translation = item.translations.get(code)
    if translation is None or not translation.text:
        return "text"
    labels = instrument.labels_of(item)
    in_words = any(letter.isalpha() for label in labels for letter in label)
    return "options" if in_words and not (translation.options or set(labels) <= set(usual)) else ""
