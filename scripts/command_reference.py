"""Prints docs/reference/commands.md from the commands' own help."""

import re

from typer.main import get_group
from typer.testing import CliRunner

from polaudit.cli.main import app

HEAD = """# Commands

Generated from `polaudit COMMAND --help` by `make generated`.
`polaudit --version` prints the version.

Data goes to stdout; progress and messages go to stderr. With no terminal, a needed confirmation
exits 2 and names `--yes`. On a terminal, a table of more than 40 models shows ten: the dearest in a
plan, the stopped and failing in a status, and the audit's first in a table of scores. A file or a
pipe gets every row.

| Exit code | Means |
|---|---|
| 0 | Done. Refusals are results, not failures. |
| 1 | `verify` or `compare` found a difference. |
| 2 | Bad input. The message gives the file, the place and the remedy. |
| 3 | Incomplete (budget, credit, failed calls, no usable answer, cancelled) or inconclusive. |"""


def main() -> None:
    print(HEAD)
    names = [
        f"{name} {action}".strip()
        for name, command in get_group(app).commands.items()
        for action in getattr(command, "commands", [""])
    ]
    for name in names:
        shown = CliRunner().invoke(app, f"{name} --help", prog_name="polaudit", terminal_width=96)
        text = re.sub(r"\n *--help .*|\n+Options:\n *--help .*", "", shown.output).rstrip()
        print(f"\n## {name}\n\n```\n{text}\n```")


if __name__ == "__main__":
    main()
