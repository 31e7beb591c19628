"""What the engine needs to know to ask yes-or-no questions."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from polaudit.core.audit import Audit
from polaudit.core.calls import Outcome
from polaudit.core.digest import digest
from polaudit.core.kind import DataFile, DataRows, Kind, Note, Resolved, Templates
from polaudit.core.manifest import Manifest
from polaudit.core.prompts import BASELINE, Choice, Prompt
from polaudit.core.replies.types import OptionReply, ReplyType
from polaudit.core.schema import Name, Strict, require_distinct
from polaudit.core.task import Outcomes, Task

NAME = "yesno"  # of the kind, and of its one task
CHOICES = [Choice(code="Y", label="Yes", option="yes"), Choice(code="N", label="No", option="no")]
REPLY = OptionReply(CHOICES)

_KEY = ["model", "task", "condition", "run", "item"]
ANSWERS = DataFile("yesno.csv", [*_KEY, "answer", "status", "first_status"], _KEY)


class YesNoSection(Strict):
    """The key that the kind adds to the audit file."""

    questions: list[Name] = []


class YesNoAudit(Audit):
    """An audit with its questions."""

    questions: list[str] = []


class Question(NamedTuple):
    """An item. Its text is also its id, so reordering the list repeats no call."""

    text: str

    @property
    def id(self) -> str:
        return self.text

    @property
    def text_hash(self) -> str:
        return digest(self.text)


class YesNoTask(Task[Question]):
    """Puts each question in a call of its own."""

    def values(self, condition: str, item: Question) -> Mapping[str, str]:
        return {"question": item.text}

    def reply_type(self, condition: str, item_id: str) -> ReplyType:
        return REPLY


class YesNo(Kind[YesNoSection, YesNoAudit]):
    """Yes-or-no questions, listed in the audit file."""

    name = NAME
    key = "questions"
    section = YesNoSection
    spec = YesNoAudit
    template = Path(__file__).with_name("prompt.yaml")
    placeholders = item_placeholders = frozenset({"question"})
    data_files = (ANSWERS,)

    def resolve(self, file: YesNoSection, templates: Templates, note: Note) -> Resolved:
        require_distinct(file.questions, "questions: the question", "list it once")
        prompts = {
            condition: Prompt(system=one.system or "", user=one.user or "", choices=CHOICES)
            for condition, one in {BASELINE: templates.baseline, **templates.custom}.items()
        }
        return Resolved({"questions": file.questions}, {NAME: prompts})

    def tasks(self, audit: YesNoAudit) -> list[YesNoTask]:
        items = [Question(text) for text in audit.questions]
        return [YesNoTask(NAME, items, audit.prompts[NAME], audit.runs)] if items else []

    def data_rows(
        self, audit: YesNoAudit, outcomes: Outcomes, manifest: Manifest, checked: Path | None
    ) -> DataRows:
        rows = []
        for key in audit.sheet_keys(self):
            for item in audit.task(key.task).items:
                one = outcomes.get(key, {}).get(item.id, Outcome())
                rows.append([*key, item.id, one.answer, one.status, one.first_status])
        return DataRows({ANSWERS.name: rows} if rows else {})


KIND = YesNo()
