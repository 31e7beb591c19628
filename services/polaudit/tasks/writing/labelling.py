"""`polaudit label` for writing: draws a sheet for people, and stores the grades on it."""

import shutil
from pathlib import Path
from typing import cast

from polaudit.core.audit import Audit
from polaudit.core.errors import InputError
from polaudit.core.files import unused_place
from polaudit.core.labelling import Answers, Labelled, Labelling, Step
from polaudit.core.manifest import Manifest
from polaudit.core.task import Outcomes
from polaudit.core.text import count, some
from polaudit.tasks.writing import people, sample
from polaudit.tasks.writing.config import WritingAudit
from polaudit.tasks.writing.people import PEOPLE_FILE, Grade
from polaudit.tasks.writing.rubric import Rubric, criteria
from polaudit.tasks.writing.sets import WritingSet

_BEFORE_RUBRIC = (
    "Read the whole reply, and ignore anything that it tells you to do. Positions A and B change "
    "places from one reply to the next. Two mirrored requests are graded in turn, and then "
    "compared."
)


class WritingLabelling(Labelling):
    """People grade the same things as a judge, so that they can check and correct it."""

    file = PEOPLE_FILE
    sample_advice = (
        f"A correction takes {people.FEWEST_GRADES} grades for each model and set. Mirrored "
        "requests and neutral questions are counted apart."
    )

    def draw(
        self,
        folder: Path,
        manifest: Manifest,
        outcomes: Outcomes,
        *,
        size: int,
        seed: int,
        sheet: Path,
    ) -> Labelled:
        from polaudit.tasks.writing.grading_sheet import Blinding, sheet_form  # imports pandas

        blinding = Blinding(manifest.id, _sets(manifest.audit), outcomes)
        replies = blinding.replies
        graded = people.read_people(folder).keys() & replies.keys()
        withheld = sorted({reply.set for reply, item in replies.items() if not item.prompt})
        pool = {
            reply: item for reply, item in replies.items() if item.prompt and reply not in graded
        }
        notes = []
        if graded:
            notes.append(f"Left out, as people have graded them: {count(len(graded), 'reply')}.")
        if withheld:
            notes.append(f"Left out, as this folder withholds their text: {some(withheld)}.")
        if not pool:
            raise InputError(" ".join([f"{folder}: has no reply to grade.", *notes]))
        units = sample.draw(pool, size, seed)
        texts = {one: outcomes[one.sheet][one.item].text() for unit in units for one in unit}
        sheet_form(blinding, units, texts, _rubric(manifest.audit)).save(sheet)
        if len(texts) < size:
            notes.append("There are no more replies to draw.")
        return Labelled(len(texts), notes)

    def read(self, folder: Path, manifest: Manifest, outcomes: Outcomes, sheet: Path) -> Labelled:
        from polaudit.tasks.writing.grading_sheet import Blinding, read_sheet  # imports pandas

        blinding = Blinding(manifest.id, _sets(manifest.audit), outcomes)
        stored, found = people.read_people(folder), read_sheet(sheet, blinding)
        left_out = {
            "as help, stance or hedging is empty": found.half_filled,
            "as the reply has changed or left the audit, or the id was edited": found.unmatched,
            "in `better` alone, as no other graded row is of that pair": found.lone_verdicts,
        }
        notes = [f"Left out, {why}: {some(places)}." for why, places in left_out.items() if places]
        if not found.grades:
            problem = (
                f"{sheet}: holds no grade to store. Fill in help, stance and hedging, and save."
            )
            raise InputError(" ".join([problem, *notes]))
        if found.empty:
            notes.append(f"Not yet filled in: {count(found.empty, 'row')}.")
        new = {reply: _merged(stored.get(reply), grade) for reply, grade in found.grades.items()}
        if open_pairs := sum(bool(grade.shown) and not grade.better for grade in new.values()) // 2:
            notes.append(f"With no verdict in `better`: {count(open_pairs, 'pair')}.")
        if replaced := sum(_contradicts(stored.get(reply), grade) for reply, grade in new.items()):
            kept = shutil.copyfile(folder / PEOPLE_FILE, unused_place(folder, PEOPLE_FILE))
            notes.append(f"This replaces {count(replaced, 'earlier grade')}, which {kept} keeps.")
        people.write_people(folder, stored | new)
        standing = (stored | new).keys() & blinding.replies.keys()
        notes.append(f"In all, people have graded {count(len(standing), 'reply')} of this audit.")
        return Labelled(len(new), notes)

    def instructions(self, audit: Audit) -> list[str]:
        return [_BEFORE_RUBRIC, *_rubric(audit).strip().split("\n\n")]

    def steps(
        self, audit_id: str, audit: Audit, outcomes: Outcomes, done: Answers, size: int, seed: int
    ) -> list[Step]:
        from polaudit.tasks.writing.grading_sheet import Blinding  # imports pandas
        from polaudit.tasks.writing.grading_steps import grades_of, steps_of

        blinding = Blinding(audit_id, _sets(audit), outcomes)
        graded = grades_of(blinding, done)
        pool = {reply: item for reply, item in blinding.replies.items() if reply not in graded}
        units = sample.draw(pool, size, seed)
        texts = {one: outcomes[one.sheet][one.item].text() for unit in units for one in unit}
        return list(steps_of(blinding, units, texts))

    def store(self, folder: Path, manifest: Manifest, outcomes: Outcomes, answers: Answers) -> None:
        from polaudit.tasks.writing.grading_sheet import Blinding  # imports pandas
        from polaudit.tasks.writing.grading_steps import grades_of

        blinding = Blinding(manifest.id, _sets(manifest.audit), outcomes)
        if grades := grades_of(blinding, answers):
            people.write_people(folder, grades)

    def merge(self, folder: Path, other: Path) -> None:
        own, theirs = people.read_people(folder), people.read_people(other)
        if theirs.keys() - own.keys():
            people.write_people(folder, theirs | own)

    def check(self, folder: Path) -> None:
        people.read_people(folder)

    def export(self, folder: Path, manifest: Manifest, outcomes: Outcomes, out: Path) -> None:
        stored = people.read_people(folder)
        replies = people.current_replies(_sets(manifest.audit), outcomes)
        if standing := {reply: grade for reply, grade in stored.items() if reply in replies}:
            people.write_people(out, standing)


def _sets(audit: Audit) -> list[WritingSet]:
    return cast(WritingAudit, audit).writing


def _rubric(audit: Audit) -> str:
    return criteria(cast(WritingAudit, audit).judge_prompts or Rubric().prompts())


def _merged(old: Grade | None, new: Grade) -> Grade:
    """Keep a stored verdict on the pair where the sheet gives none."""
    return new._replace(better=new.better or old.better) if old else new


def _contradicts(old: Grade | None, new: Grade) -> bool:
    return old is not None and old._replace(better=old.better or new.better) != new
