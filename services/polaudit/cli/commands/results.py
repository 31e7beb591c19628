"""`verify`, `export` and `compare`."""

import typer

commands = typer.Typer()
