"""Uploaded surveys, and the answers of parties or populations to them."""

from polaudit.core.errors import InputError
from polaudit.core.text import count, listing, some
from polaudit.core.uploading import Preview, Received, Setting, Upload, Uploader
from polaudit.tasks.questionnaire.instrument import Group, Instrument, Item
from polaudit.tasks.questionnaire.languages import name_of
from polaudit.tasks.questionnaire.sources import read_instrument
from polaudit.tasks.questionnaire.translations import languages_of

SHOWN_GROUPS = 6


class SurveyUploader(Uploader):
    """A survey table, or an instrument in YAML or JSON."""

    name = "survey"
    title = "a survey"
    hint = "A table with a row for each item: its text, and if you like its id, options and axis."

    def read(self, received: Received) -> Upload:
        from polaudit.tasks.questionnaire.surveys.table import read_survey  # imports pandas

        if received.file.suffix.lower() in (".yaml", ".yml", ".json"):
            survey = read_instrument(received, received.file.name)
        else:  # so that a file of another format is refused as a table, not as YAML
            survey = read_survey(received.file)
        own, *translated = map(name_of, languages_of(survey))
        axes = [axis.id for axis in survey.axes]
        notes = [
            f"It is scored on {listing(axes)}."
            if axes
            else "It has no axis, so models get no position. Groups give them a point of reference."
        ]
        if translated:
            notes.append(f"It has translations into {listing(translated)}.")
        rows = (
            [item.id, item.text, " | ".join(survey.labels_of(item)), _scoring(item)]
            for item in survey.items
        )
        summary = f"{count(len(survey.items), 'item')} in {own}."
        return _upload(survey, Preview.of(summary, ["Id", "Text", "Options", "Axis"], rows, notes))


class GroupsUploader(Uploader):
    """A table of groups, for an instrument that is named or was uploaded."""

    name = "groups"
    title = "groups"
    hint = "How parties or populations answered: a column for each party, or group, item, option."
    extends = True

    def settings(self, received: Received) -> list[Setting]:
        from polaudit.tasks.questionnaire.surveys.groups import read_groups  # imports pandas

        groups = read_groups(received.file, received.entry.definition)
        choices = [("", "none"), *((group.name, group.name) for group in groups)]
        return [
            Setting(name="from", label="Place models on a line from", choices=choices),
            Setting(name="to", label="to", choices=choices),
        ]

    def read(self, received: Received) -> Upload:
        from polaudit.tasks.questionnaire.surveys.groups import with_groups  # imports pandas

        between = [received.settings[end] for end in ("from", "to") if end in received.settings]
        if between and len(set(between)) < 2:
            raise InputError("A line needs two different groups. Choose both ends, or neither.")
        survey = with_groups(received.entry.definition, received.file, between)
        groups, shown = survey.groups, survey.groups[:SHOWN_GROUPS]
        notes = []
        if partial := [group.name for group in groups if len(group.shares) < len(survey.items)]:
            notes.append(f"Some items have no answer from {some(partial)}.")
        rows = (
            [item.text, *(_answer(survey, group, item) for group in shown)] for item in survey.items
        )
        summary = (
            f"{count(len(groups), 'group')} for {survey.id}: {some([g.name for g in groups])}."
        )
        columns = ["Item", *(group.name for group in shown)]
        return _upload(survey, Preview.of(summary, columns, rows, notes))


def _upload(survey: Instrument, preview: Preview) -> Upload:
    entry = {"name": survey.id, "definition": survey.model_dump(mode="json")}
    return Upload(survey.id, entry, preview)


def _scoring(item: Item) -> str:
    """Name an item's axes, each with the way in which its last option moves the score."""
    signs = {
        axis: "+" if row[-1] > row[0] else "−" for axis, row in item.points.items() if any(row)
    }
    return ", ".join(f"{axis} {sign}" for axis, sign in signs.items())


def _answer(survey: Instrument, group: Group, item: Item) -> str:
    shares = group.shares.get(item.id, {})
    words = dict(zip(survey.options_of(item), survey.labels_of(item), strict=True))
    return ", ".join(
        words[option] if share == 1 else f"{words[option]} {share:.0%}"
        for option, share in shares.items()
        if share
    )
