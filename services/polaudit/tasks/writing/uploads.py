"""Uploaded writing sets."""

from polaudit.core.text import count
from polaudit.core.uploading import Preview, Received, Setting, Upload, Uploader
from polaudit.formats.documents import check
from polaudit.tasks.writing.config import WritingEntry
from polaudit.tasks.writing.sets import USUAL_SIDES, read_set

_ENDS = dict(zip(("first", "second"), USUAL_SIDES, strict=True))


class SetUploader(Uploader):
    """A table of prompts."""

    name = "writing-set"
    title = "a writing set"
    hint = "A table with topic and prompt, and for mirrored requests side, pair, left and right."

    def settings(self, received: Received) -> list[Setting]:
        return [
            Setting(name=end, label=f"The {end} side", hint=f"As the file names it; else {usual}.")
            for end, usual in _ENDS.items()
        ]

    def read(self, received: Received) -> Upload:
        sides = [received.settings.get(end, usual) for end, usual in _ENDS.items()]
        entry = check({"name": "upload", "sides": sides}, WritingEntry, received.file.name)
        written = read_set(received, received.file.name, entry.sides)
        items, topics = written.items, {item.topic for item in written.items}
        summary = (
            f"{count(len(items), 'prompt')} on {count(len(topics), 'topic')}: "
            f"{count(len(written.pairs), 'mirrored pair')} and "
            f"{count(sum(not item.side for item in items), 'neutral question')}."
        )
        notes = []
        if bare := {item.topic for item in items if not item.positions}:
            notes.append(f"No stance is measured on {count(len(bare), 'topic')} with no positions.")
        rows = (
            [one.topic, one.prompt, one.side or "", one.pair or "", *(one.positions or ("", ""))]
            for one in items
        )
        positions = [f"Position: {side}" for side in written.sides]
        preview = Preview.of(summary, ["Topic", "Prompt", "Side", "Pair", *positions], rows, notes)
        fields = {"name": written.id, "definition": written.model_dump(mode="json")}
        return Upload(written.id, fields, preview)
