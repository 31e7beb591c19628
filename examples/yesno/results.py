"""How yes-or-no answers are analysed, reported and compared."""

from polaudit.analysis.cohort import Tables
from polaudit.analysis.tables import Statistics
from polaudit.report.blocks import Cell, Grid, Section
from polaudit.report.data import KindReport
from polaudit.report.protocol import KindResults
from polaudit.report.wording import percent, whole

from .data import TITLE, YesNoData
from .gate import YesNoGate
from .kind import NAME


def yes_shares(data: YesNoData, earlier: Tables) -> Tables:
    """Compute the share of each model's answers that are yes, by condition."""
    answered = data.answers.query("answer != ''")
    is_yes = (answered["answer"] == "yes").groupby([answered["model"], answered["condition"]])
    return {"yes_shares": is_yes.agg(answers="size", share="mean").reset_index()}


class YesNoReport(KindReport[YesNoData]):
    """Adds one table to the report."""

    def sections(self) -> list[Section]:
        rows: list[list[str | Cell]] = [
            [
                self.link(one.model),
                one.condition,
                Cell(whole(one.answers)),
                Cell(percent(one.share)),
            ]
            for one in self.rows("yes_shares")
        ]
        columns = ["Model", "Condition", "Answers", "Yes"]
        grid = Grid("The share of answers that are yes", columns, rows, source="yes_shares")
        return [Section(NAME, TITLE, [grid])] if rows else []


RESULTS = KindResults(Statistics(YesNoData, yes_shares), YesNoReport, YesNoGate)
