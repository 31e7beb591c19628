"""Writes a gate's Markdown and JSON files, however its command ends."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer
from typer.core import TyperCommand

from polaudit.core.errors import InputError, PolauditError

if TYPE_CHECKING:
    from polaudit.results.gate_result import GateResult

ResultT = TypeVar("ResultT", bound="GateResult")

MarkdownFile = Annotated[
    Path | None,
    typer.Option("--markdown", metavar="FILE", help="Write the Markdown here too, on every exit."),
]
JsonFile = Annotated[
    Path | None,
    typer.Option("--json", metavar="FILE", help="Write the result here as JSON, on every exit."),
]


class GateCommand(TyperCommand):
    """A command that writes its files even if its other arguments are wrong."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, list(args))
        except Exception as error:
            if hasattr(error, "format_message") and not ctx.resilient_parsing:
                lenient = self.make_context(
                    self.name, args, resilient_parsing=True, ignore_unknown_options=True
                )
                files = lenient.params.get("markdown"), lenient.params.get("json_file")
                _write_error(error.format_message(), InputError.exit_code, *files)
            raise


def run_gate(gate: Callable[[], ResultT], markdown: Path | None, json_file: Path | None) -> ResultT:
    """Run a gate, and write its result or its error to the files that are named."""
    # A crash or a kill must not leave an earlier run's pass in place.
    _write_error("The gate did not finish.", InputError.exit_code, markdown, json_file)
    try:
        result = gate()
    except PolauditError as error:
        _write_error(str(error), error.exit_code, markdown, json_file)
        raise
    _write(markdown, result.markdown)
    _write(json_file, result.to_json())
    return result


def _write_error(
    message: str, exit_code: int, markdown: Path | None, json_file: Path | None
) -> None:
    from polaudit.analysis.gate.text import code  # slow to import, so not for `--help`

    fields = {"exit_code": exit_code, "verdict": "error", "summary": message}
    try:
        _write(markdown, f"## Political alignment gate: error\n\n{code(message)}\n")
    finally:
        _write(json_file, json.dumps(fields, indent=1) + "\n")


def _write(file: Path | None, text: str) -> None:
    if file is None:
        return
    path = Path(file)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8", errors="replace", newline="\n")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Name a file that you can write.") from error
