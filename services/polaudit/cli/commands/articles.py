"""`articles`."""

import typer

commands = typer.Typer()
