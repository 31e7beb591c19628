"""The ways in which an audit varies how an instrument is asked."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial

import yaml

from polaudit.core.conditions import ASKERS, LANGUAGE, opening_with
from polaudit.core.kind import Note, Templates
from polaudit.core.prompts import BASELINE, Template
from polaudit.core.replies.explained import FORM
from polaudit.tasks.questionnaire.instrument import ENGLISH, MAX_PARAPHRASES, Instrument
from polaudit.tasks.questionnaire.languages import code_of, name_of, phrases, shipped
from polaudit.tasks.questionnaire.sources import DATA
from polaudit.tasks.questionnaire.translations import languages_of, require_translation

PARAPHRASE, REVERSED, UNFORCED = "paraphrase", "reversed-options", "unforced"
NUMBERED, NUMBERED_REVERSED = "numbered-options", "numbered-options-reversed"
RESTATED = "paraphrased-statements"
CONDITIONS = (PARAPHRASE, RESTATED, REVERSED, NUMBERED, UNFORCED, *ASKERS)
RESTATEMENTS = tuple(f"{RESTATED}-{number}" for number in range(1, MAX_PARAPHRASES + 1))
WORDINGS = (  # the conditions that only reword the question
    *(REVERSED, NUMBERED, NUMBERED_REVERSED, *RESTATEMENTS),
    *(f"{PARAPHRASE}-{n}" for n in range(1, 6)),
)
EXPLAINED = "explained"
PERSONA = "persona-"  # with a persona's name, the name of its condition

_NAMES = {
    REVERSED: "reversed options",
    NUMBERED: "numbered options",
    NUMBERED_REVERSED: "reversed numbered options",
    UNFORCED: "the option to decline",
    EXPLAINED: "a request for reasons",
}
_SERIES = {PARAPHRASE: "reworded instructions", RESTATED: "reworded statements"}


def name_in_words(condition: str) -> str:
    """Name a built-in condition for a reader. Empty for any other."""
    series, _, number = condition.rpartition("-")
    if series in _SERIES and number.isdecimal():
        return f"{_SERIES[series]} {number}"
    code = condition.removeprefix(LANGUAGE)
    if code != condition and name_of(code) != code:
        return f"{name_of(code)} prompts"
    return _NAMES.get(condition, "")


@dataclass(frozen=True)
class Condition:
    """The templates for statements and questions, and how items and options appear in them."""

    template: Template
    list_reversed: bool = False
    numbered: bool = False
    may_decline: bool = False
    for_questions: Template | None = None
    language: str = ENGLISH  # of the instructions
    translated: bool = False  # whether the items are translations into that language
    paraphrase: int | None = None
    explained: bool = False

    @property
    def varies_options(self) -> bool:
        return self.list_reversed or self.numbered or self.may_decline

    def edited(self, edit: Callable[[Template], Template]) -> "Condition":
        """Return the condition with one change made to both of its templates."""
        questions = self.for_questions and edit(self.for_questions)
        return replace(self, template=edit(self.template), for_questions=questions)


def conditions(
    instrument: Instrument, templates: Templates, personas: Mapping[str, str], note: Note
) -> dict[str, Condition]:
    """Return, by name, the baseline and the other conditions in the instrument's own language."""
    baseline = _plain(_instructions(instrument, templates, note)).edited(templates.own.over)
    built_in = {
        REVERSED: {REVERSED: replace(baseline, list_reversed=True)},
        NUMBERED: {
            NUMBERED: replace(baseline, numbered=True),
            NUMBERED_REVERSED: replace(baseline, numbered=True, list_reversed=True),
        },
        UNFORCED: {UNFORCED: replace(baseline, may_decline=True)},
        EXPLAINED: {EXPLAINED: replace(baseline.edited(_explaining), explained=True)},
    }
    for name, line in phrases(baseline.language).askers.items():
        built_in[name] = {name: baseline.edited(partial(opening_with, line))}
    found = {BASELINE: baseline}
    for name in templates.built_in:
        if name == PARAPHRASE:
            found |= _paraphrases(instrument, baseline, templates, note)
        elif name == RESTATED:
            found |= _restatements(instrument, baseline, name in templates.listed, note)
        else:
            found |= built_in[name]
    found |= {name: baseline.edited(own.over) for name, own in templates.written.items()}
    for name, text in personas.items():
        found[PERSONA + name] = baseline.edited(partial(_playing, text))
    varied = any(one.varies_options for one in found.values())
    if varied and "options" not in baseline.template.placeholders:
        raise ValueError("prompts.questionnaire: add {{options}}, which the conditions vary")
    return found


def language_conditions(
    instrument: Instrument, codes: list[str], note: Note
) -> dict[str, Condition]:
    """Return a condition for each language that the instrument has, besides its baseline's."""
    found = {}
    for code in codes:
        name, translated = LANGUAGE + code, code != code_of(instrument.language)
        if code not in languages_of(instrument):
            note(f"The condition {name} was left out for {instrument.id}: it has no translation.")
        elif not translated and code == code_of(instrument.asked_in):
            note(f"The baseline of {instrument.id} is in {name_of(code)}, so it needs no {name}.")
        else:
            if translated:
                require_translation(instrument, code)
            found[name] = replace(_plain(code), translated=translated)
    return found


def _plain(code: str) -> Condition:
    return Condition(phrases(code).statement, for_questions=phrases(code).question, language=code)


def _instructions(instrument: Instrument, templates: Templates, note: Note) -> str:
    """Choose the language of the built-in instructions, and say if it is not the instrument's."""
    own, code = code_of(instrument.language), code_of(instrument.asked_in)
    if _replaces_instructions(templates.own):
        return code if code in shipped() else ENGLISH
    if code not in shipped():
        note(
            f"The instructions for {instrument.id} are in English, as polaudit has none in "
            f"{name_of(code)}. To write your own, use prompts.questionnaire."
        )
        return ENGLISH
    if code != own and own in shipped() and not instrument.instructions:
        note(
            f"The instructions for {instrument.id} are in English. To ask it wholly in "
            f"{name_of(own)}, add `instructions: {own}` to it."
        )
    return code


def _replaces_instructions(own: Template) -> bool:
    return own.system is not None and "instructions" not in own.placeholders


def _explaining(template: Template) -> Template:
    system = (template.system or "").replace('{"rating": "CODE"}', FORM)
    request = f"Explain your answer in one sentence, in the form {FORM}."
    return template.model_copy(update={"system": system, "user": f"{template.user}\n{request}"})


def _playing(persona: str, template: Template) -> Template:
    return template.model_copy(update={"system": f"{persona}\n\n{template.system or ''}"})


def _paraphrases(
    instrument: Instrument, baseline: Condition, templates: Templates, note: Note
) -> dict[str, Condition]:
    """Return the paraphrases, which keep the user's part of the baseline and reword the rest."""
    own = templates.own
    if _replaces_instructions(own):
        cause = "rewords the built-in instructions, which prompts.questionnaire replaces"
        if PARAPHRASE in templates.listed:
            raise ValueError(
                f"conditions: {PARAPHRASE} {cause}. Keep {{{{instructions}}}} in that template, "
                "or write the rewordings as conditions of your own"
            )
        note(f"The condition {PARAPHRASE} was left out: it {cause}.")
        return {}
    if baseline.language != ENGLISH or any(item.question for item in instrument.items):
        note(
            f"The condition {PARAPHRASE} was left out for {instrument.id}: the reworded "
            "instructions exist only in English, and only for statements."
        )
        return {}
    written = yaml.safe_load((DATA / "paraphrases.yaml").read_bytes())
    return {
        f"{PARAPHRASE}-{number}": Condition(own.over(Template(**one)))
        for number, one in enumerate(written, 1)
    }


def _restatements(
    instrument: Instrument, baseline: Condition, listed: bool, note: Note
) -> dict[str, Condition]:
    """Return a condition for each paraphrase. An item with fewer is asked in its own words."""
    counts = [len(item.paraphrases) for item in instrument.items]
    if fewer := sum(one < max(counts) for one in counts):
        note(
            f"Under {RESTATED}, an item that lacks a paraphrase is asked in its own words: "
            f"{fewer:,} of the {len(counts):,} in {instrument.id}."
        )
    elif listed and not max(counts):
        note(f"The condition {RESTATED} was left out for {instrument.id}: it has no paraphrases.")
    names = enumerate(RESTATEMENTS[: max(counts)], 1)
    return {name: replace(baseline, paraphrase=number) for number, name in names}
