"""Recognises an instrument's items and options as people type them in tables."""

from polaudit.formats.names import Names
from polaudit.tasks.questionnaire.instrument import USUAL_LABELS, Instrument, Item
from polaudit.tasks.questionnaire.languages import code_of, phrases, shipped


def item_names(instrument: Instrument) -> Names:
    """Recognise items by id, or by their text in any language."""
    items = instrument.items
    return Names(
        ((item.id, item.id) for item in items),
        ((one.text, item.id) for item in items for one in [item, *item.translations.values()]),
    )


def option_names(instrument: Instrument, item: Item) -> Names:
    """Recognise an item's options by code, or by their words in any of its languages."""
    options = instrument.options_of(item)
    translated = filter(None, (one.options for one in item.translations.values()))
    neutral = None if item.options else instrument.neutral_option
    usual = [instrument.label(code) == USUAL_LABELS.get(code) for code in options]
    spoken = {code_of(one) for one in [instrument.language, *item.translations]} & set(shipped())
    labels = [phrases(code).labels for code in spoken if all(usual)]
    return Names(
        zip(options, options, strict=True),
        zip(instrument.labels_of(item), options, strict=True),
        (pair for words in translated for pair in zip(words, options, strict=True)),
        ((words[option], option) for words in labels for option in options),
        [("neutral/unsure", neutral)] if neutral else [],  # as the sites' buttons read
    )
