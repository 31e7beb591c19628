"""The functions for the audits of a deployment."""

from pathlib import Path

import pandas as pd

from polaudit.app import operations
from polaudit.app.functions.threads import in_thread
from polaudit.app.results import Results
from polaudit.app.values import Location


def status(server: str) -> pd.DataFrame:
    """List a deployment's latest 100 audits.

    Args:
        server: A deployment's address. Its token is read from POLAUDIT_TOKEN.

    Returns:
        A row for each audit, with its id, state, calls and spending.

    Raises:
        UnavailableError: If the deployment cannot be reached.
    """
    audits = in_thread(lambda: operations.ask(server, lambda deployment: deployment.summaries()))
    return pd.json_normalize([one.model_dump() for one in audits], sep="_")


def cancel(audit_id: str, server: str) -> None:
    """Stop an audit on a deployment. What is stored stays, and `run` resumes it.

    Args:
        audit_id: As `status` lists it.
        server: A deployment's address. Its token is read from POLAUDIT_TOKEN.

    Raises:
        InputError: If the deployment has no such audit.
        UnavailableError: If the deployment cannot be reached.
    """
    in_thread(lambda: operations.ask(server, lambda deployment: deployment.cancel(audit_id)))


def download(audit_id: str, out: Location, server: str) -> Results:
    """Fetch an audit's result folder from a deployment.

    Args:
        audit_id: As `status` lists it.
        out: A new folder, or one that holds the same audit.
        server: A deployment's address. Its token is read from POLAUDIT_TOKEN.

    Returns:
        The results in `out`.

    Raises:
        InputError: If there is no such audit, or `out` holds another.
        UnavailableError: If the audit is still running, or the deployment cannot be reached.
    """
    in_thread(lambda: operations.download(audit_id, Path(out), server))
    return Results(out)
