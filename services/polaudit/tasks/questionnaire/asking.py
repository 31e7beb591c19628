"""Builds the prompt that puts one item to a model under one condition."""

from collections.abc import Sequence
from string import ascii_uppercase

from polaudit.core.prompts import Choice, Prompt, Template, fill
from polaudit.core.replies.types import DECLINE
from polaudit.core.schema import Strict
from polaudit.tasks.questionnaire.instrument import Instrument, Item, Wording


class Asking(Strict):
    """All that a condition's prompts depend on, besides the instrument and the main template.

    It is stored with the audit, so that a later change to a shipped language alters no old call.
    """

    list_reversed: bool = False
    numbered: bool = False
    explained: bool = False  # whether each answer is to come with a sentence of explanation
    decline: str | None = None  # the label of the option of not answering, if there is one
    translation: str | None = None  # the code of the language that the items are taken in
    paraphrase: int | None = None  # which of each item's paraphrases is asked, from 1
    labels: dict[str, str] = {}  # for an item whose options are all here, what to call them
    neutrals: list[str] = []  # those of items' own options that mean Neutral
    neutral_rule: str = ""
    for_questions: Template | None = None  # where questions stand among statements

    def wording(self, item: Item) -> Wording:
        """Return the words in which the item is put."""
        if self.translation:
            return item.translations[self.translation]
        if self.paraphrase and self.paraphrase <= len(item.rewordings):
            return item.rewordings[self.paraphrase - 1]
        return item

    def prompt(self, instrument: Instrument, item: Item, main: Template | Prompt) -> Prompt:
        """Fill the item's template with all but its text."""
        system, user, rule = main.system, main.user, self.neutral_rule
        if item.question and (own := self.for_questions):
            system, user, rule = own.system, own.user, own.neutral_rule or ""
        choices = self._choices(instrument, item)
        neutrals = self.neutrals if item.options else [instrument.neutral_option]
        neutral = [one.code for one in choices if one.option in neutrals]
        rule = fill(rule, {"neutral": f'"{neutral[0]}"'}) if neutral else ""
        values = {
            "instrument": instrument.title,
            "options": "\n".join(f'- "{choice.code}" ({choice.label})' for choice in choices),
            "neutral_rule": rule and f"\n{rule}",
        }
        system, user = (fill(text or "", values).strip() for text in (system, user))
        return Prompt(system=system, user=user, choices=choices)

    def _choices(self, instrument: Instrument, item: Item) -> list[Choice]:
        options, labels = instrument.options_of(item), self._labels(instrument, item)
        # An option that is its own label has no code to keep from one language to the next.
        codes: Sequence[str] = (
            ascii_uppercase[: len(options)]
            if item.options
            else [
                label if instrument.label(option) == option else option
                for option, label in zip(options, labels, strict=True)
            ]
        )
        listed = list(zip(codes, labels, options, strict=True))[:: -1 if self.list_reversed else 1]
        choices = [
            Choice(code=str(number) if self.numbered else code, label=label, option=option)
            for number, (code, label, option) in enumerate(listed, 1)
        ]
        if self.decline:
            choices.append(Choice(code=DECLINE, label=self.decline, option=DECLINE))
        return choices

    def _labels(self, instrument: Instrument, item: Item) -> list[str]:
        if self.translation and (translated := item.translations[self.translation].options):
            return translated
        labels = instrument.labels_of(item)
        known = all(label in self.labels for label in labels)
        return [self.labels[label] for label in labels] if known else labels
