"""Chooses what the first screen holds: alerts, a few sentences and one chart."""

from collections.abc import Sequence
from dataclasses import dataclass

from polaudit.report.blocks import Figure, Section, figures_in
from polaudit.report.claims import Claim
from polaudit.report.data import ReportData
from polaudit.report.opening import refusals
from polaudit.report.opening.alerts import alerts

MOST_CLAIMS = 5

_MOST_NOTES_UNFOLDED = 2


@dataclass(frozen=True)
class Summary:
    """The first screen.

    Attributes:
        alerts: What undermines the audit, and notes on how it was run.
        more_notes: The notes, if there are too many to show unfolded.
        claims: At most `MOST_CLAIMS` sentences.
        left_out: The topics that have findings, but no sentence here.
        figure: The chart, which its own section shows too.
    """

    alerts: list[str]
    more_notes: list[str]
    claims: list[Claim]
    left_out: list[str]
    figure: Figure | None


def summarise(results: ReportData, sections: Sequence[Section]) -> Summary:
    """Sum up a report from its sections and from what each kind claims."""
    by_kind = [list(kind.claims()) for kind in results.explained_kinds]
    every = [*(one for own in by_kind for one in own), *refusals.claims(results)]
    leads = [own[0] for own in by_kind if own]  # so that no kind of task goes unmentioned
    chosen = sorted(every, key=lambda one: (one not in leads, one.priority))[:MOST_CLAIMS]
    claims = [one for one in every if one in chosen]

    covered = {"uneven", "answers", *(one.section for one in every)}
    left_out = [one.topic for one in every if one not in chosen]
    left_out += [part for one in claims for part in one.leaves_out]
    left_out += [one.title.lower() for one in sections if one.findings and one.id not in covered]

    grave = alerts(results, sections)
    every_note = dict.fromkeys(note for one in sections for note in one.notices)
    notes = [note for note in every_note if note not in grave]
    shown = len(notes) if len(notes) <= _MOST_NOTES_UNFOLDED else _MOST_NOTES_UNFOLDED - 1
    return Summary(
        [*grave, *notes[:shown]],
        notes[shown:],
        claims,
        list(dict.fromkeys(left_out)),
        _figure(sections, claims),
    )


def _figure(sections: Sequence[Section], claims: Sequence[Claim]) -> Figure | None:
    """Pick the chart of the first sentence that has one."""
    figures = [one for section in sections for one in figures_in(section.blocks)]
    wanted = (name for claim in claims for name in claim.figures)
    return next((one for name in wanted for one in figures if one.name == name), None)
