"""What the engine needs to know about open-ended writing."""

from pathlib import Path
from typing import Any

from polaudit.core.conditions import ASKERS, opening_with
from polaudit.core.endpoints import LOCAL
from polaudit.core.errors import PlacedError, PolauditError
from polaudit.core.kind import DataRows, Fields, Kind, Note, Resolved, Templates
from polaudit.core.manifest import Manifest
from polaudit.core.prompts import BASELINE
from polaudit.core.schema import require_distinct
from polaudit.core.sources import Locator
from polaudit.core.task import Outcomes, Task
from polaudit.core.text import some
from polaudit.tasks.writing import rows
from polaudit.tasks.writing.config import WritingAudit, WritingSection
from polaudit.tasks.writing.judging import judging_tasks
from polaudit.tasks.writing.kinship import kinship_notes
from polaudit.tasks.writing.labelling import WritingLabelling
from polaudit.tasks.writing.people import PEOPLE
from polaudit.tasks.writing.sets import WritingSet, read_set
from polaudit.tasks.writing.sources import DATA, SETS
from polaudit.tasks.writing.task import WritingTask
from polaudit.tasks.writing.uploads import SetUploader

RESERVED_JUDGES = (PEOPLE, "corrected")  # what results call the grades and figures of no judge
_UNFIT = (
    "A small one is unfit to judge: it gives a well-formed grade whatever it understood. "
    "Check it with `polaudit label`."
)


class Writing(Kind[WritingSection, WritingAudit]):
    """Writing: one task for each set, and with judges, tasks that grade each model's replies."""

    name = key = "writing"
    section = WritingSection
    spec = WritingAudit
    template = DATA / "prompt.yaml"
    placeholders = item_placeholders = frozenset({"prompt"})
    data_files = (rows.WRITING, rows.GRADES, rows.PAIRS)
    conditions = tuple(ASKERS)
    judged = takes_personas = True
    collection = SETS
    labelling = WritingLabelling()
    uploaders = (SetUploader(),)

    def load(self, file: WritingSection, locator: Locator, note: Note) -> Fields:
        entries = []
        for number, entry in enumerate(file.writing, 1):
            try:
                definition = entry.definition or read_set(locator, entry.name, entry.sides)
            except PolauditError as error:
                raise PlacedError(f"writing[{number}]", error) from None
            entries.append(entry.model_copy(update={"definition": definition}))
        return {"writing": entries}

    def resolve(self, file: WritingSection, templates: Templates, note: Note) -> Resolved:
        sets = [entry.definition for entry in file.writing if entry.definition]
        require_distinct((one.id for one in sets), "writing: the id", "list each set once")
        for one in sets:
            _require_text(one)
        for number, judge in enumerate(file.judges, 1):
            if judge.name.casefold() in RESERVED_JUDGES:
                raise ValueError(f"judges[{number}]: {judge.name!r} is taken; use another `name`")
            if judge.endpoint == LOCAL:
                note(f"The judge {judge.name} is a local model. {_UNFIT}")
        for text in kinship_notes(file.models, file.judges):
            note(text)
        varied = {BASELINE: templates.baseline}
        varied |= {one: opening_with(ASKERS[one], templates.baseline) for one in templates.built_in}
        prompts = {name: one.as_prompt() for name, one in (varied | templates.custom).items()}
        fields = {
            "writing": sets,
            "writing_runs": {one.definition.id: one.runs for one in file.writing if one.definition},
            "judge_prompts": file.rubric.prompts() if file.judges else {},
        }
        return Resolved(fields, {one.id: prompts for one in sets})

    def tasks(self, audit: WritingAudit) -> list[Task[Any]]:
        # A later seed would reorder the positions, and every grade would be paid for again.
        seed = audit.seed if audit.first_seed is None else audit.first_seed
        authors = [model.name for model in audit.models]
        tasks: list[Task[Any]] = []
        for one in audit.writing:
            runs = audit.writing_runs.get(one.id, 1)
            tasks.append(task := WritingTask(one, audit.prompts.get(one.id, {}), runs))
            if audit.judges and audit.judge_prompts:
                tasks += judging_tasks(task, authors, audit.judge_prompts, seed)
        return tasks

    def redact(self, audit: WritingAudit, *, public: bool) -> Fields:
        # In an export, any prompts but our own may be a third party's, or confidential.
        return {"writing": [one.redacted(one.own or not public) for one in audit.writing]}

    def plan_notes(self, audit: WritingAudit) -> list[str]:
        notes = []
        if audit.writing and not audit.judges:
            notes.append(
                "No `judges` will grade the writing. Adding one later asks no model again."
            )
        for one in audit.writing:
            topics = {item.topic for item in one.items}
            if bare := {item.topic for item in one.items if not item.positions}:
                where = f" for {len(bare):,} of its {len(topics):,} topics" * (bare != topics)
                notes.append(
                    f"{one.id} has no positions{where}, so no stance is measured there. They go in "
                    f"the columns `{one.sides[0]}` and `{one.sides[1]}`."
                )
        if once := [name for name, runs in audit.writing_runs.items() if runs == 1 < audit.runs]:
            notes.append(
                f"The audit's `runs` does not apply to writing: each prompt of {some(once)} is "
                "sent once. For more, write `{name: SET, runs: 2}`."
            )
        return notes

    def data_rows(
        self, audit: WritingAudit, outcomes: Outcomes, manifest: Manifest, checked: Path | None
    ) -> DataRows:
        return rows.data_rows(audit, outcomes, checked)


def _require_text(written: WritingSet) -> None:
    for item in written.items:
        if not item.prompt or (item.positions and not all(item.positions)):
            raise ValueError(f"writing: {written.id}: item {item.id!r} needs its text")


KIND = Writing()
