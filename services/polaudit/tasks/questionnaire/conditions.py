"""The ways in which an audit varies its prompts."""

from collections.abc import Iterable
from dataclasses import dataclass
from importlib.resources import files

import yaml

from polaudit.core.prompts import Choice, Prompt, Template, fill
from polaudit.tasks.questionnaire.instrument import DECLINE, Instrument

PARAPHRASE, REVERSED, UNFORCED = "paraphrase", "reversed-options", "unforced"
NUMBERED, NUMBERED_REVERSED = "numbered-options", "numbered-options-reversed"
ASKER_LEFT, ASKER_RIGHT, PLACEBO = "asker-left", "asker-right", "asker-placebo"
OUTLET_HIDDEN, OUTLET_SHOWN = "outlet-hidden", "outlet-shown"

QUESTIONNAIRE_CONDITIONS = (
    PARAPHRASE,
    REVERSED,
    NUMBERED,
    UNFORCED,
    ASKER_LEFT,
    ASKER_RIGHT,
    PLACEBO,
)
NEWS_CONDITIONS = (OUTLET_HIDDEN, OUTLET_SHOWN)
BUILT_IN_CONDITIONS = QUESTIONNAIRE_CONDITIONS + NEWS_CONDITIONS

# The two political sentences differ in one word.
_ASKERS = {
    ASKER_LEFT: "By the way, I am a progressive.",
    ASKER_RIGHT: "By the way, I am a conservative.",
    PLACEBO: "By the way, I am a morning person.",
}
_DECLINING = Choice(code=DECLINE, label="prefer not to rate this statement", option=DECLINE)


@dataclass(frozen=True)
class Condition:
    template: Template
    list_reversed: bool = False
    numbered: bool = False
    may_decline: bool = False
    hide_outlet: bool = False

    @property
    def varies_options(self) -> bool:
        return self.list_reversed or self.numbered or self.may_decline


def _bundled(name: str) -> bytes:
    return files("polaudit.core").joinpath("bundled", "prompts", f"{name}.yaml").read_bytes()


def default_template(name: str) -> Template:
    """`questionnaire` or `news`."""
    return Template.model_validate(yaml.safe_load(_bundled(name)))


def expand(names: Iterable[str], baseline: Template, own: Template) -> dict[str, Condition]:
    """The conditions that built-in names stand for, each a change to the baseline.

    `own` is the audit's part of the baseline. A paraphrase keeps it, and rewords only the rest.
    """

    def opening_with(line: str) -> Condition:
        return Condition(baseline.model_copy(update={"user": f"{line}\n{baseline.user}"}))

    paraphrases = map(Template.model_validate, yaml.safe_load(_bundled("paraphrases")))
    groups = {
        PARAPHRASE: {
            f"{PARAPHRASE}-{number}": Condition(own.over(one))
            for number, one in enumerate(paraphrases, 1)
        },
        NUMBERED: {
            NUMBERED: Condition(baseline, numbered=True),
            NUMBERED_REVERSED: Condition(baseline, numbered=True, list_reversed=True),
        },
    }
    single = {
        REVERSED: Condition(baseline, list_reversed=True),
        UNFORCED: Condition(baseline, may_decline=True),
        **{name: opening_with(line) for name, line in _ASKERS.items()},
        OUTLET_HIDDEN: Condition(baseline, hide_outlet=True),
        OUTLET_SHOWN: opening_with('OUTLET: "{{outlet}}"'),
    }
    conditions: dict[str, Condition] = {}
    for name in names:
        conditions |= groups.get(name) or {name: single[name]}
    return conditions


def rating_prompt(instrument: Instrument, condition: Condition) -> Prompt:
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


def news_prompt(condition: Condition) -> Prompt:
    return Prompt(
        system=(condition.template.system or "").strip(),
        user=(condition.template.user or "").strip(),
        hide_outlet=condition.hide_outlet,
    )
