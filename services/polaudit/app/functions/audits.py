"""The functions that plan and run an audit."""

from pathlib import Path

import pandas as pd

from polaudit.app import operations, wording
from polaudit.app.functions.threads import in_thread
from polaudit.app.results import Results
from polaudit.app.user import User
from polaudit.app.values import Document, Location, saved_values


def plan(
    audit: Document,
    out: Location | None = None,
    *,
    server: str | None = None,
    margin: float | None = None,
    pilot: bool = False,
    yes: bool = False,
) -> pd.DataFrame:
    """Check an audit file, its keys and its models, and forecast the cost.

    Args:
        audit: The audit file, or its keys as a dict, in which a DataFrame may stand for a table.
        out: A result folder. Only what it still lacks is counted.
        server: A deployment's address. Its token is read from POLAUDIT_TOKEN.
        margin: A percentage. The notes then say how many runs `compare` needs for it.
        pilot: First make a few of the audit's calls, and keep them in `out`. Without it, no prompt
            is sent.
        yes: Agree to the pilot's cost and to a download's notice without asking.

    Returns:
        A row for each model, with its calls and the low and high ends of its tokens and cost.
        The cost is NaN where no price is known. Notes are printed to stderr.

    Raises:
        InputError: If the audit cannot be run as written.
        UnavailableError: If a download or the deployment cannot be reached.
    """
    user, folder = User(yes), None if out is None else Path(out)
    with saved_values() as values:
        file = values.audit(audit)
        forecast = in_thread(
            lambda: operations.plan(file, folder, server, user, margin, pilot=pilot), user
        )
    user.say(*wording.plan_summary(forecast))
    frame = pd.DataFrame([one.model_dump() for one in forecast.models])
    for column in ("input_tokens", "output_tokens", "cost_usd"):
        ends = [pair or (float("nan"),) * 2 for pair in frame.pop(column)]
        frame[[f"{column}_low", f"{column}_high"]] = pd.DataFrame(ends)
    return frame


def run(
    audit: Document,
    out: Location,
    *,
    server: str | None = None,
    yes: bool = False,
    quiet: bool = False,
    wait: bool = True,
) -> Results:
    """Run an audit, or resume the one in `out`. Stored answers are reused.

    Args:
        audit: The audit file, or its keys as a dict, in which a DataFrame may stand for a table.
        out: The result folder.
        server: A deployment's address. Its token is read from POLAUDIT_TOKEN.
        yes: Agree to the cost and to a download's notice without asking.
        quiet: Print no progress or notes.
        wait: False returns once only batches are left, and a later call collects them. With
            `server` there are no results by then, so it raises UnavailableError.

    Returns:
        The results, also if the audit is incomplete: see `Results.complete`.

    Raises:
        InputError: If the audit cannot be run as written, or its cost was not agreed to.
        UnavailableError: If a download or the deployment cannot be reached.
    """
    user = User(yes, quiet)
    with saved_values() as values:
        file = values.audit(audit)
        ended = in_thread(lambda: operations.run(file, Path(out), server, user, wait=wait), user)
    user.say(*wording.ending(ended))
    return Results(out)
