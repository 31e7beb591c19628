"""`init`, `plan` and `run`."""

import typer

commands = typer.Typer()
