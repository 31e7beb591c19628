"""The `token` commands, with which a deployment's operator manages named tokens."""

import math
from typing import TYPE_CHECKING, Annotated

import typer

from polaudit.app.console import say
from polaudit.cli.options import Deployment
from polaudit.core.errors import InputError
from polaudit.core.text import some, usd

if TYPE_CHECKING:
    from polaudit.core.tokens import Token

commands = typer.Typer(help="Manage a deployment's named tokens.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(metavar="NAME", help="Of a person or a job.")]
_CAP_HELP = "The most that it may ever spend."


@commands.command()
def create(
    name: Name,
    server: Deployment,
    spend: Annotated[
        bool, typer.Option("--spend", help="Let it start and change audits. Default: read-only.")
    ] = False,
    cap: Annotated[float | None, typer.Option(metavar="USD", help=_CAP_HELP)] = None,
) -> None:
    """Print a new token. Only its hash is stored, so it cannot be shown again."""
    from polaudit.app import operations

    if cap is not None:
        _check_cap(cap)
        if not spend:
            raise InputError("--cap is for a token that can spend. Add --spend.")
    issued = operations.ask(server, lambda deployment: deployment.create_token(name, spend, cap))
    print(issued.token)
    say(f"{_rights(issued)} Keep it now: it cannot be shown again.")


@commands.command(name="list")
def list_tokens(server: Deployment) -> None:
    """List the tokens, with what each has spent and what its audits at work hold."""
    from polaudit.app import operations, wording
    from polaudit.cli.tables import print_table

    print_table(
        ["name", "may", "created", "spent", "held", "cap"],
        (
            [
                one.name,
                "nothing (revoked)" if one.revoked_at else "spend" if one.can_spend else "read",
                *(wording.when(one.created_at), usd(one.spent_usd), usd(one.held_usd)),
                "-" if one.cap_usd is None else usd(one.cap_usd),
            ]
            for one in operations.ask(server, lambda deployment: deployment.tokens())
        ),
        text_columns=3,
    )


@commands.command(name="cap")
def set_cap(
    name: Name,
    cap: Annotated[float, typer.Argument(metavar="USD", help=_CAP_HELP)],
    server: Deployment,
) -> None:
    """Give a token a new cap, which includes what it has spent."""
    from polaudit.app import operations

    _check_cap(cap)
    token = operations.ask(server, lambda deployment: deployment.set_cap(name, cap))
    say(_rights(token))
    _name_audits_at_work(token)


@commands.command()
def revoke(name: Name, server: Deployment) -> None:
    """End a token and its browser sessions at once."""
    from polaudit.app import operations

    token = operations.ask(server, lambda deployment: deployment.revoke_token(name))
    say(f"The token {name} is revoked.")
    _name_audits_at_work(token)


def _check_cap(cap: float) -> None:
    if not 0 <= cap < math.inf:
        raise InputError(f"A cap of {cap:g}: give an amount in dollars, such as 50.")


def _rights(token: "Token") -> str:
    if not token.can_spend:
        return f"The token {token.name} is read-only."
    cap = "with no cap" if token.cap_usd is None else f"{usd(token.cap_usd)} in all"
    spent = f", and has spent {usd(token.spent_usd)}" * bool(token.spent_usd)
    return f"The token {token.name} can spend {cap}{spent}."


def _name_audits_at_work(token: "Token") -> None:
    if token.at_work:
        say(f"Its audits at work go on until `polaudit cancel` stops them: {some(token.at_work)}.")
