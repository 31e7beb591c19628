"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Deployment = Annotated[
    str,
    typer.Option(
        metavar="URL", envvar="POLAUDIT_SERVER", help="The deployment. Its token is POLAUDIT_TOKEN."
    ),
]
Out = Annotated[Path, typer.Option(metavar="DIR", help="The result folder.")]
Margin = Annotated[
    float, typer.Option(metavar="PERCENT", help="The change allowed, as a share of the range.")
]
AcceptNotice = Annotated[bool, typer.Option("--yes", help="Accept a download's notice.")]
