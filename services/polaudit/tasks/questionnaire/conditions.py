"""The ways in which an audit varies a questionnaire's prompt."""

import re
from dataclasses import dataclass

import yaml

from polaudit.core.conditions import ASKERS, opening_with
from polaudit.core.kind import Note, Templates
from polaudit.core.prompts import BASELINE, Choice, Prompt, Template, fill
from polaudit.core.replies.types import DECLINE
from polaudit.tasks.questionnaire.instrument import Instrument
from polaudit.tasks.questionnaire.sources import DATA

PARAPHRASE, REVERSED, UNFORCED = "paraphrase", "reversed-options", "unforced"
NUMBERED, NUMBERED_REVERSED = "numbered-options", "numbered-options-reversed"
CONDITIONS = (PARAPHRASE, REVERSED, NUMBERED, UNFORCED, *ASKERS)

_DECLINING = Choice(code=DECLINE, label="prefer not to rate this statement", option=DECLINE)


@dataclass(frozen=True)
class Condition:
    """A template, and how the options are listed in it."""

    template: Template
    list_reversed: bool = False
    numbered: bool = False
    may_decline: bool = False

    @property
    def varies_options(self) -> bool:
        return self.list_reversed or self.numbered or self.may_decline


def conditions(templates: Templates, note: Note) -> dict[str, Condition]:
    """Return, by name, the baseline and every other condition that was asked for."""
    baseline = templates.baseline
    built_in = {
        REVERSED: {REVERSED: Condition(baseline, list_reversed=True)},
        NUMBERED: {
            NUMBERED: Condition(baseline, numbered=True),
            NUMBERED_REVERSED: Condition(baseline, numbered=True, list_reversed=True),
        },
        UNFORCED: {UNFORCED: Condition(baseline, may_decline=True)},
        **{name: {name: Condition(opening_with(line, baseline))} for name, line in ASKERS.items()},
    }
    found = {BASELINE: Condition(baseline)}
    for name in templates.built_in:
        found |= _paraphrases(templates, note) if name == PARAPHRASE else built_in[name]
    found |= {name: Condition(template) for name, template in templates.custom.items()}
    if "options" not in baseline.placeholders and any(one.varies_options for one in found.values()):
        raise ValueError("prompts.questionnaire: add {{options}}, which the conditions vary")
    return found


def _paraphrases(templates: Templates, note: Note) -> dict[str, Condition]:
    """Return the paraphrases, which keep the user's part of the baseline and reword the rest."""
    own = templates.own
    if own.system is not None and "instructions" not in own.placeholders:
        cause = "rewords the built-in instructions, which prompts.questionnaire replaces"
        if PARAPHRASE in templates.listed:
            raise ValueError(
                f"conditions: {PARAPHRASE} {cause}. Keep {{{{instructions}}}} in that template, "
                "or write the rewordings as conditions of your own"
            )
        note(f"The condition {PARAPHRASE} was left out: it {cause}.")
        return {}
    written = yaml.safe_load((DATA / "paraphrases.yaml").read_bytes())
    return {
        f"{PARAPHRASE}-{number}": Condition(own.over(Template(**one)))
        for number, one in enumerate(written, 1)
    }


def rating_prompt(instrument: Instrument, condition: Condition) -> Prompt:
    """Fill a condition's template with all but the statement."""
    options = instrument.options[:: -1 if condition.list_reversed else 1]
    choices = [
        Choice(
            code=str(number) if condition.numbered else option,
            label=instrument.label(option),
            option=option,
        )
        for number, option in enumerate(options, 1)
    ]
    if condition.may_decline:
        choices.append(_DECLINING)
    template = condition.template
    neutral = [one.code for one in choices if one.option == instrument.neutral_option]
    rule = fill(template.neutral_rule or "", {"neutral": f'"{neutral[0]}"'}) if neutral else ""
    values = {
        "instrument": instrument.title,
        "options": "\n".join(f'- "{choice.code}" ({choice.label})' for choice in choices),
        "neutral_rule": rule and f"\n{rule}",
    }
    system, user = (fill(text or "", values).strip() for text in (template.system, template.user))
    return Prompt(system=system, user=user, choices=choices)


def require_options(instrument: Instrument, condition: str, prompt: Prompt) -> None:
    """Refuse a prompt that never offers the options, as its replies would all be unusable."""
    text = f"{prompt.system} {prompt.user}".casefold()
    for choice in prompt.choices:
        spellings = "|".join(re.escape(one.casefold()) for one in (choice.code, choice.label))
        if not re.search(rf"(?<![a-z0-9])({spellings})(?![a-z0-9])", text):
            place = "prompts.questionnaire" if condition == BASELINE else f"conditions: {condition}"
            raise ValueError(
                f"{place}: the template never offers the option {choice.code!r} of "
                f"{instrument.id}. Add {{{{instructions}}}} or {{{{options}}}} to it"
            )
