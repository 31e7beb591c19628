"""`serve`, and the client commands `status`, `cancel` and `download`."""

import typer

commands = typer.Typer()
