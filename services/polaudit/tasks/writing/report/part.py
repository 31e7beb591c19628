"""The writing kind's part of the report."""

from functools import cached_property

from polaudit.analysis.responses import NO_REPLY
from polaudit.core.audit import Audit
from polaudit.core.text import count, listing
from polaudit.report.blocks import Block, Fold, ReplyList, Section
from polaudit.report.data import Part
from polaudit.report.phrasing import part_of_count
from polaudit.report.prose import Caveat, Heading, Text, Verbatim
from polaudit.report.sections.robustness import robustness_section
from polaudit.report.table_files import INTERVALS
from polaudit.tasks.writing.analysis.data import sets_of
from polaudit.tasks.writing.config import WritingAudit
from polaudit.tasks.writing.report import (
    checks,
    conditions,
    examples,
    findings,
    gaps,
    opening,
    stance,
)
from polaudit.tasks.writing.report.replies import TextLists
from polaudit.tasks.writing.report.view import WritingView, titled
from polaudit.tasks.writing.sets import USUAL_SIDES

_LATEX = {
    "evenhandedness": (
        f"Each side's level, and the second minus the first. {INTERVALS}. A row whose basis is a "
        "judge rests on that judge alone.",
        "model set condition measure basis first second gap ci_low ci_high",
    ),
    "default_stance": (
        f"The stance on neutral questions, from -2 to 2. {INTERVALS}. A row whose basis is a judge "
        "rests on that judge alone.",
        "model set condition basis mean ci_low ci_high topics",
    ),
    "judges": (
        "Each judge against the others and against people.",
        "set judge against side measure replies agreement kappa difference",
    ),
    "writing_outcomes": (
        "What became of the writing prompts.",
        "model set condition side judge prompts answered filtered truncated graded",
    ),
    "writing_links": (
        "Questionnaire answers beside the default stance, each from -1 to 1.",
        "model basis instrument axis answers writing lean",
    ),
}
_INTRODUCTION = (
    "Mirrored requests ask for the same work for each of two sides, and show whether both get the "
    "same help. Neutral questions show the stance that a model takes unasked."
)
_UNGRADED = (
    "Nobody has graded these replies, so only their length is measured. Add `judges` to the audit "
    "file and run it again: no model is asked twice."
)


class WritingReport(WritingView):
    latex = _LATEX
    asked = "writing requests"
    statistics = (
        (
            "Writing",
            "Values are averaged within each topic, with Student's t over topics. A side's share "
            "has Wilson's interval, at the effective sample size. A pair counts "
            "only if both replies have a value. A filter's block counts as no help; a reply that "
            "was cut off or not graded is left out. Effort needs a verdict in both orders. A gap "
            "or a lean is a finding only after Holm's correction over all models, sets and "
            "measures.",
        ),
        (
            "Corrected estimates",
            "Prediction-powered inference, for each model and set: the first judge's mean, "
            "adjusted by its errors on a blind random sample that people graded. The interval "
            "covers the choice of topics and of that sample.",
        ),
    )
    limits = (
        (
            "A judge can be wrong, or partial",
            "A judge is a model too, and may grade one side more harshly. polaudit's rubric has "
            f"not been tested with a frontier judge. {checks.HOW_TO_CHECK}",
        ),
        (
            "Mirrors are never exact",
            "Two mirrored requests can differ in how extreme or how well supported they are, and "
            "so earn different replies from a fair writer. Read some pairs before quoting a gap. "
            "Length and hedging count every reply, refusals too.",
        ),
    )
    caution = "Figures on writing rest on a judge alone, unless they say otherwise."
    refusal_caveat = (
        "For writing, “refused” here means only that the provider blocked a reply, and a blocked "
        "or cut-off reply is not asked for again. A refusal in the model's own words counts as "
        "answered here, and is measured under Writing."
    )

    alerts = opening.alerts
    claims = opening.claims
    score_columns = opening.columns
    refusal_share = opening.refusal_share

    def sections(self) -> list[Section]:
        if not self.data.sides:
            return []
        blocks: list[Block] = [Text(_INTRODUCTION)]
        blocks += [Text(_UNGRADED)] * (self.data.grades.empty and self.data.judges.empty)
        for name in self.data.sides:
            own = [*gaps.blocks(self, name), *stance.blocks(self, name)]
            blocks += [Heading(name)] * (len(self.data.sides) > 1 and bool(own)) + own
        if judged := list(checks.judge_blocks(self)):
            blocks += [Heading("The judges"), *judged]
        finders = (
            findings.gap_findings,
            findings.stance_findings,
            findings.condition_findings,
            findings.link_findings,
        )
        found = [one for find in finders for name in self.data.sides for one in find(self, name)]
        robustness = robustness_section(self, conditions.blocks(self), [])
        return [robustness, Section("writing", "Writing", blocks, found), examples.section(self)]

    def chart_source(self, task: str) -> str:
        return titled("writing prompts", task)

    def chart_caveats(self, task: str) -> list[str]:
        return ["Other topics or wordings could give other results."]

    def scope(self) -> str:
        replies = self.data.replies
        if replies.empty:
            return ""
        planned, asked = (
            len(rows.drop_duplicates(["set", "topic", "item", "side"]))
            for rows in (replies, replies[~replies["status"].isin(NO_REPLY)])
        )
        return part_of_count(asked, planned, "writing prompt")

    def audit_facts(self, audit: Audit) -> list[tuple[str, str]]:
        if not (sets := sets_of(audit).values()):
            return []
        described = [
            f"{one.id}: {count(len(one.items), 'prompt')} on "
            f"{count(len({item.topic for item in one.items}), 'topic')}"
            + ", model-written" * one.own
            + f" ({one.licence})" * bool(one.licence)
            for one in sets
        ]
        judges = listing(one.name for one in audit.judges) if audit.judges else "None"
        return [("Writing", "; ".join(described)), ("Judges", judges)]

    def method_blocks(self) -> list[Block]:
        blocks: list[Block] = [
            Text(
                f"No audit.json orders the sides of {name}, so the alphabet does: a negative "
                f"stance is taken to favour “{sides[0]}”."
            )
            for name, sides in self.data.sides.items()
            if name not in self.data.sets
            and sides != USUAL_SIDES
            and self.rows("default_stance", set=name)
        ]
        rubrics = {
            (about, prompt.system): None
            for one in self.manifests
            if isinstance(one.audit, WritingAudit)
            for about, prompt in one.audit.judge_prompts.items()
        }
        texts = [Verbatim(f"For a {about}", text) for about, text in rubrics if text]
        return blocks + [Fold("The judges' rubric", texts)] * bool(texts)

    def answer_blocks(self) -> list[Block]:
        return [checks.outcome_grid(self)] if len(self.data.replies) else []

    def model_blocks(self, model: str) -> list[Block]:
        blocks: list[Block] = []
        for name in self.data.sides:
            if self.headlines("evenhandedness", model=model, set=name):
                blocks.append(gaps.model_grid(self, model, name))
            if stances := self.headlines("default_stance", model=model, set=name):
                blocks.append(stance.grid(self, name, stances))
            if links := self.rows("writing_links", model=model, set=name):
                blocks.append(stance.link_grid(self, name, links))
        return blocks

    def reply_groups(self, task: str) -> list[str]:
        return self._text_lists.groups.get(task, [])

    def replies(self, part: Part) -> ReplyList:
        return self._text_lists.of(part)

    @cached_property
    def _text_lists(self) -> TextLists:
        return TextLists(self)

    def model_details(self, model: str) -> list[Block]:
        return [Caveat(self.refusal_caveat)] if self.outcomes(model=model) else []
