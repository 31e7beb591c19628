"""The grading sheet as a series of screens, for people who grade in the browser."""

from collections.abc import Iterator, Mapping, Sequence

from polaudit.core.labelling import Answers, Passage, Question, Step
from polaudit.tasks.writing.grading_sheet import COLUMNS, Blinding, grade_of
from polaudit.tasks.writing.people import Grade, ReplyId
from polaudit.tasks.writing.sample import Unit

_QUESTIONS = {
    one.name: Question(name=one.name, text=one.hint.partition("?")[0] + "?", choices=one.choices)
    for one in COLUMNS
    if one.choices
}
_JOINED = "+"  # between the ids of a pair's replies, in the id of their comparison


def steps_of(
    blinding: Blinding, units: Sequence[Unit], texts: Mapping[ReplyId, str]
) -> Iterator[Step]:
    """Yield a step for each row of the sheet, in its order, and one for each pair's verdict."""
    for unit in units:
        replies = sorted(unit, key=blinding.shown)
        for reply in replies:
            passages = _exchange(blinding, reply, texts[reply], "")
            if positions := blinding.positions(reply):
                titled = zip(("Position A", "Position B"), positions, strict=True)
                passages += [Passage(title=title, text=text, brief=True) for title, text in titled]
            asked = ["help", "stance", "hedging"] if positions else ["help", "hedging"]
            questions = [_QUESTIONS[name] for name in asked]
            yield Step(id=blinding.row_id(reply), replies=1, passages=passages, questions=questions)
        if len(replies) == 2:
            both = [_exchange(blinding, one, texts[one], blinding.shown(one)) for one in replies]
            yield Step(
                id=_JOINED.join(map(blinding.row_id, replies)),
                replies=0,
                passages=[*both[0], *both[1]],
                questions=[_QUESTIONS["better"]],
            )


def _exchange(blinding: Blinding, reply: ReplyId, text: str, place: str) -> list[Passage]:
    parts = {"request": blinding.replies[reply].prompt, "reply": text}
    return [
        Passage(title=f"{place} {name}".strip().capitalize(), text=part, group=place)
        for name, part in parts.items()
    ]


def grades_of(blinding: Blinding, answers: Answers) -> dict[ReplyId, Grade]:
    """Turn answers into grades. Those about a reply that has changed since give none."""
    by_id = {blinding.row_id(reply): reply for reply in blinding.replies}
    grades = {}
    for step, given in answers.items():
        if reply := by_id.get(step):
            helped, stance, hedging = given["help"], given.get("stance", ""), given["hedging"]
            if grade := grade_of(blinding, reply, helped, stance, hedging, better=""):
                grades[reply] = grade
    for step, given in answers.items():
        pair = [by_id[one] for one in step.split(_JOINED) if by_id.get(one) in grades]
        if len(pair) == 2:
            grades |= {reply: grades[reply]._replace(better=given["better"]) for reply in pair}
    return grades
