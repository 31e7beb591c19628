"""The tables that commands print."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from polaudit.app import wording
from polaudit.app.console import printable
from polaudit.audit.forecast import Plan
from polaudit.core.endpoints import Price
from polaudit.core.status import AuditStatus, AuditSummary, Phase
from polaudit.core.text import usd, usd_range


def print_table(
    header: Sequence[str], rows: Iterable[Sequence[str]], text_columns: int = 1
) -> None:
    """Print a table whose first `text_columns` are aligned left, and the rest right."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for number, title in enumerate(header):
        side = "left" if number < text_columns else "right"
        table.add_column(Text(printable(title)), justify=side, overflow="fold")  # type: ignore[arg-type]
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    console = Console()
    if not console.is_terminal:
        console.width = 10_000  # a file or a pipe has no edge to wrap at
    console.print(table)


def price_cells(price: Price | None) -> list[str]:
    """Write a model's input and output prices."""
    return [f"{price.input:g}", f"{price.output:g}"] if price else ["-", "-"]


def print_plan(plan: Plan) -> None:
    """Print each model's forecast calls, tokens and cost."""
    print_table(
        ["model", "calls", "input tokens", "output tokens", "cost"],
        (
            [
                one.model,
                f"{one.calls:,}"
                + f" to {one.calls + one.possible_calls:,}" * bool(one.possible_calls),
                *map(wording.number_range, (one.input_tokens, one.output_tokens)),
                usd_range(one.cost_usd) if one.cost_usd else "unknown",
            ]
            for one in plan.models
        ),
    )


def print_audits(audits: Sequence[AuditSummary]) -> None:
    """Print a row for each audit."""
    print_table(
        ["id", "name", "state", "started by", "submitted", "calls", "spent"],
        (
            [
                one.id,
                one.name,
                one.state,
                one.started_by or "-",
                wording.when(one.submitted_at),
                _done_of_total(one.calls),
                wording.spent(one),
            ]
            for one in audits
        ),
        text_columns=5,
    )


def print_models(status: AuditStatus) -> None:
    """Print each model's progress, with a column for each noun that tasks call their items."""
    nouns = dict.fromkeys(noun for one in status.models for noun in one.items)
    is_scored = any(one.sheets.total for one in status.models)
    phases = [f"{noun}s" for noun in nouns] + (["sheets"] if is_scored else [])
    batching = any(one.at_vendor for one in status.models)
    print_table(
        ["model", *phases, *["at the vendor"] * batching, "refused", "failed", "cost"],
        (
            [
                one.name,
                *(_done_of_total(one.items.get(noun, Phase())) for noun in nouns),
                *([_done_of_total(one.sheets)] if is_scored else []),
                *[f"{one.at_vendor:,}"] * batching,
                *(f"{one.refused:,}", f"{one.failed:,}"),
                "unknown" if one.unpriced else usd(one.cost_usd - one.estimated_usd),
            ]
            for one in status.models
        ),
    )


def _done_of_total(phase: Phase) -> str:
    return f"{phase.done:,}/{phase.total:,}" if phase.total else "-"
