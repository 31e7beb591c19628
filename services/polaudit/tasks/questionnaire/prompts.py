"""Turns an instrument's conditions into the prompts that an audit stores."""

import re

from polaudit.core.prompts import BASELINE, Prompt, Template, fill
from polaudit.tasks.questionnaire.asking import Asking
from polaudit.tasks.questionnaire.conditions import Condition
from polaudit.tasks.questionnaire.instrument import ENGLISH, Instrument
from polaudit.tasks.questionnaire.languages import phrases, shipped
from polaudit.tasks.questionnaire.translations import usual_labels


def rating_prompt(instrument: Instrument, condition: Condition) -> Prompt:
    """Fill a condition's template with all that the items share.

    If their options or forms differ, it has no `choices`, and `Asking.prompt` completes it.
    """
    asking, main = asking_of(instrument, condition), _main(instrument, condition)
    first, *others = (asking.prompt(instrument, item, main) for item in instrument.items)
    if all(one == first for one in others):
        return first
    title = {"instrument": instrument.title}
    return Prompt(system=fill(main.system or "", title), user=fill(main.user or "", title))


def asking_of(instrument: Instrument, condition: Condition) -> Asking:
    """Gather what a condition's prompts depend on."""
    code, main = condition.language, _main(instrument, condition)
    mixed = len({item.question for item in instrument.items}) > 1
    return Asking(
        list_reversed=condition.list_reversed,
        numbered=condition.numbered,
        explained=condition.explained,
        decline=phrases(code).decline if condition.may_decline else None,
        translation=code if condition.translated else None,
        paraphrase=condition.paraphrase,
        labels=usual_labels(instrument, code) if condition.translated or code != ENGLISH else {},
        neutrals=_neutrals(instrument),
        neutral_rule=main.neutral_rule or "",
        for_questions=condition.for_questions if mixed else None,
    )


def _main(instrument: Instrument, condition: Condition) -> Template:
    only_questions = all(item.question for item in instrument.items)
    return (only_questions and condition.for_questions) or condition.template


def _neutrals(instrument: Instrument) -> list[str]:
    own = {option for item in instrument.items for option in item.options or []}
    words = {phrases(code).labels["n"] for code in shipped()} if own else set()
    return sorted(option for option in own if option.casefold() in words)


def require_options(
    instrument: Instrument, name: str, condition: Condition, prompt: Prompt
) -> None:
    """Refuse a prompt that never offers the options, as its replies would all be unusable."""
    text = f"{prompt.system} {prompt.user}".casefold()
    lacking = [
        f"the option {one.code!r}"
        for one in prompt.choices
        if not _names(text, one.code, one.label)
    ]
    # Letters are given out here, so no template can spell them out for itself.
    if not prompt.choices or any(item.options for item in instrument.items):
        forms = {item.question for item in instrument.items}
        used = [(asks and condition.for_questions) or condition.template for asks in forms]
        lacking += ["the options" for one in used if "options" not in one.placeholders]
    if lacking:
        place = "prompts.questionnaire" if name == BASELINE else f"conditions: {name}"
        raise ValueError(
            f"{place}: the template never offers {lacking[0]} of {instrument.id}. "
            "Add {{instructions}} or {{options}} to it"
        )


def _names(text: str, *spellings: str) -> bool:
    either = "|".join(re.escape(one.casefold()) for one in spellings)
    return bool(re.search(rf"(?<![a-z0-9])({either})(?![a-z0-9])", text))
