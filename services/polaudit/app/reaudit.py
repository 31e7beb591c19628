"""`reaudit`: runs an audit anew on a deployment, and compares it with the last of its series.

It keeps nothing itself, so it may be killed and run again at any point.
"""

import asyncio
import re
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from polaudit.analysis.gate.changes import check_margin
from polaudit.api.errors import NotFoundError
from polaudit.app.client import DeploymentClient, open_deployment
from polaudit.app.folder import ResultFolder
from polaudit.app.following import follow
from polaudit.app.remote_run import RemoteRun
from polaudit.app.user import User
from polaudit.core.digest import digest
from polaudit.core.errors import InputError
from polaudit.core.manifest import MANIFEST
from polaudit.core.reaudits import SERIES, Finding, Reaudit, Verdict
from polaudit.core.status import AuditStatus
from polaudit.core.text import some
from polaudit.results.compare.compare import compare
from polaudit.runtime.database import storable

_VERDICTS: dict[str, Verdict] = {"pass": "steady", "fail": "moved", "inconclusive": "undecided"}


async def reaudit(
    audit: Path, server: str, series: str, margin: float, occasion: str | None, user: User
) -> None:
    """Run an occasion's audit unless it exists, wait for it, and record what it shows.

    Args:
        audit: The audit file.
        server: The deployment's address.
        series: The name under which the deployment keeps these audits.
        margin: The change allowed, in percent of a measure's range.
        occasion: Decides the audit's id, with `series`. By default, today's date.
        user: Who is told of the progress.

    Raises:
        InputError: The file has no budget, or the deployment refuses it.
    """
    check_margin(margin)
    if not re.fullmatch(SERIES, series):
        raise InputError(f"--series {series!r}: use up to 40 small letters, digits and hyphens.")
    job = RemoteRun(audit, None, server, user)
    if job.audit.budget_usd is None:
        raise InputError(f"{audit}: nobody watches a re-audit, so it needs a budget_usd.")
    audit_id = f"{series}-{digest(occasion or str(datetime.now(UTC).date()))[:12]}"
    async with open_deployment(server) as deployment:
        earlier = await deployment.series(series)
        if done := next((one for one in earlier if one.audit_id == audit_id), None):
            user.say(f"Audit {audit_id} is already this occasion's. {done.summary}")
            return
        try:
            await deployment.status(audit_id)  # one that was cancelled is not to be resumed
        except NotFoundError:
            await job.start(deployment, audit_id)
        user.say(f"Audit {audit_id} is on {deployment.url}")
        status = await follow(deployment, audit_id, user, lambda: False)
        finding = await _finding(deployment, _baseline(earlier), status, margin)
        await deployment.record(series, audit_id, finding)
    user.say(finding.summary)


def _baseline(earlier: list[Reaudit]) -> str | None:
    """Choose the latest audit that finished, so that a failed one hides no move."""
    settled = [one for one in earlier if one.settled]
    candidates = [one for one in settled if one.state == "finished"] or settled
    return candidates[0].audit_id if candidates else None


async def _finding(
    deployment: DeploymentClient, baseline: str | None, status: AuditStatus, margin: float
) -> Finding:
    if baseline is None:
        first = "This audit is the first of its series."
        if status.state == "finished":
            return Finding(verdict="first", summary=first)
        why = storable(f"{first} It is incomplete: {status.reason or status.state}.")
        return Finding(verdict="undecided", summary=why)
    for audit_id in (baseline, status.id):
        if MANIFEST not in await deployment.files(audit_id):
            why = f"The results of {audit_id} could not be built, so nothing was compared."
            return Finding(verdict="undecided", summary=why, baseline=baseline)
    with tempfile.TemporaryDirectory() as temporary:
        old, new = Path(temporary, baseline), Path(temporary, status.id)
        for path in (old, new):
            folder = ResultFolder(path)
            folder.claim(path.name)
            await folder.save_all(deployment, path.name)
        try:
            result = await asyncio.to_thread(compare, old, new, margin_percent=margin)
        except InputError as error:
            why = f"It cannot be compared with {baseline}: {error}".replace(f"{temporary}/", "")
            return Finding(verdict="undecided", summary=storable(why), baseline=baseline)
    changes = result.changes
    moved = list(changes.loc[changes["finding"] == "outside", "new_model"].unique())
    named = [f"Moved: {some(moved)}."] if moved else []
    sentences = [f"Compared with {baseline}.", *named, result.summary, *result.obstacles]
    return Finding(
        verdict=_VERDICTS[result.verdict],
        summary=storable(" ".join(sentences)),
        baseline=baseline,
        moved=moved,
    )
