"""The tables that commands print."""

import sys
from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from polaudit.app import wording
from polaudit.app.console import printable
from polaudit.audit.forecast import Plan
from polaudit.core.endpoints import Price
from polaudit.core.status import AuditStatus, AuditSummary, ModelStatus, Phase
from polaudit.core.text import usd, usd_range

LONG_ROWS, SHOWN_ROWS = 40, 10
WHOLE_IF_PIPED = "For all of them, send the output to a file or a pipe."


def is_too_long(rows: int) -> bool:
    """Tell whether a table of models is cut to `SHOWN_ROWS`, which only a terminal's ever is."""
    return rows > LONG_ROWS and sys.stdout.isatty()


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
    """Print each model's forecast calls, tokens and cost, or of many, the dearest."""
    models = plan.models
    if cut := is_too_long(len(models)):
        by_cost = sorted(models, key=lambda one: -one.cost_usd[1] if one.cost_usd else 0)
        models = by_cost[:SHOWN_ROWS]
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
            for one in models
        ),
    )
    if cut:
        print(
            f"The {SHOWN_ROWS} dearest of {len(plan.models):,} models. {WHOLE_IF_PIPED}", flush=True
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


def print_models(status: AuditStatus, for_all: str = WHOLE_IF_PIPED) -> None:
    """Print each model's progress, with a column for each noun that tasks call their items.

    Of many models, it prints those with the worst problems, the totals, and `for_all`.
    """
    nouns = dict.fromkeys(noun for one in status.models for noun in one.items)
    is_scored = any(one.sheets.total for one in status.models)
    phases = [f"{noun}s" for noun in nouns] + (["sheets"] if is_scored else [])
    batching = any(one.at_vendor for one in status.models)

    def row(name: str, models: Sequence[ModelStatus]) -> list[str]:
        cost = usd(sum(one.cost_usd - one.estimated_usd for one in models))
        return [
            name,
            *(_done_of_total(*(one.items.get(noun, Phase()) for one in models)) for noun in nouns),
            *[_done_of_total(*(one.sheets for one in models))] * is_scored,
            *[f"{sum(one.at_vendor for one in models):,}"] * batching,
            f"{sum(one.refused for one in models):,}",
            f"{sum(one.failed for one in models):,}",
            "unknown" if any(one.unpriced for one in models) else cost,
        ]

    shown = status.models
    if cut := is_too_long(len(shown)):
        shown = sorted(shown, key=lambda one: (not one.stop_reason, -one.failed))[:SHOWN_ROWS]
    print_table(
        ["model", *phases, *["at the vendor"] * batching, "refused", "failed", "cost"],
        [row(one.name, [one]) for one in shown] + [row("all", status.models)] * cut,
    )
    if cut:
        which = f"{SHOWN_ROWS} of {len(status.models):,} models, stopped and failing ones first"
        print(f"{which}. {for_all}", flush=True)


def _done_of_total(*phases: Phase) -> str:
    done, total = sum(one.done for one in phases), sum(one.total for one in phases)
    return f"{done:,}/{total:,}" if total else "-"
