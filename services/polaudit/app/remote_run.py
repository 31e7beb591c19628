"""`plan`, `run` and `download` against a deployment."""

import json
from pathlib import Path

from polaudit.api.errors import NotFoundError
from polaudit.app import wording
from polaudit.app.client import DeploymentClient, open_deployment
from polaudit.app.folder import ResultFolder
from polaudit.app.following import agree_to, follow
from polaudit.app.reading import AuditPath, load_audit_file, locate
from polaudit.app.user import User
from polaudit.audit.forecast import Plan
from polaudit.audit.resolve import resolve
from polaudit.core.endpoints import Endpoint
from polaudit.core.errors import InputError, UnavailableError
from polaudit.core.status import AuditStatus, new_id
from polaudit.runtime.embedded import exclusive


class RemoteRun:
    """An audit file to plan or run on a deployment. Creating it checks the file and folder."""

    def __init__(
        self, audit: AuditPath, out: Path | None, server: str, user: User, pilot: bool = False
    ) -> None:
        self._pilot = pilot  # whether `plan` and `run` are those of its pilot
        self._folder = folder = ResultFolder(out) if out else None
        if folder and not folder.is_new and folder.is_local:
            raise InputError(
                f"{out}: holds an audit run on this machine, whose answers a deployment cannot "
                "reuse. Leave out --server, or name a new folder with --out."
            )
        self._server = server
        self._user = user
        file = load_audit_file(audit, user)
        self._upload = json.dumps(file.model_dump(mode="json", exclude_unset=True)).encode()
        # Only the deployment knows its endpoints; all else can be checked here, with file names.
        unknown = {
            one.endpoint: Endpoint(dialect="openrouter") for one in file.placed_models.values()
        }
        self.audit = resolve(file, str(locate(audit).path), unknown)

    async def plan(self) -> Plan:
        """Ask the deployment for a forecast."""
        async with open_deployment(self._server) as deployment:
            audit_id = self._folder.audit_id if self._folder else None
            return await deployment.plan(audit_id, self._upload, pilot=self._pilot)

    async def start(self, deployment: DeploymentClient, audit_id: str) -> None:
        """Submit the audit under an id, without asking or following."""
        await deployment.submit(audit_id, self._upload, pay_again=False)

    async def run(self, *, wait: bool = True) -> AuditStatus:
        """Submit the audit, follow it until it is settled, and save its results."""
        folder, user = self._folder, self._user
        assert folder is not None
        async with open_deployment(self._server) as deployment:
            earlier = await _earlier(deployment, folder)
            if asks := earlier is None or earlier.settled:
                plan = await deployment.plan(folder.audit_id, self._upload, pilot=self._pilot)
                agree_to(plan, user)
            audit_id = folder.audit_id or new_id()
            with exclusive(folder.state):
                folder.claim(audit_id)
                if earlier and earlier.state == "cancelled":  # it may still be winding up
                    await follow(deployment, audit_id, user, lambda: False)
                await deployment.submit(
                    audit_id, self._upload, pay_again=asks or user.yes, pilot=self._pilot
                )
                user.say(f"Audit {audit_id} is on {deployment.url}")
                with user.interrupting_gently():
                    status = await follow(deployment, audit_id, user, user.interrupted.is_set, wait)
                if status.at_vendor and not (status.settled or user.interrupted.is_set()):
                    raise UnavailableError(wording.still_out(status.at_vendor))
                if not status.settled:
                    raise UnavailableError(
                        "The audit goes on without this command. Run it again to follow, or stop "
                        f"the audit with: polaudit cancel {audit_id} --server {deployment.url}"
                    )
                await folder.save_all(deployment, audit_id)
        return status


async def _earlier(deployment: DeploymentClient, folder: ResultFolder) -> AuditStatus | None:
    """Return the status of the audit that the folder already holds, if any."""
    if folder.audit_id is None:
        return None
    try:
        return await deployment.status(folder.audit_id)
    except NotFoundError:
        if folder.manifest:
            raise InputError(
                f"{folder.path}: {deployment.url} does not know its audit, {folder.audit_id}, and "
                "would pay for every answer again. Check --server, or name a new folder."
            ) from None
        return None


async def download(audit_id: str, out: Path, server: str) -> AuditStatus:
    """Save a settled audit's results in a folder that is new or already holds that audit."""
    folder = ResultFolder(out)
    if not folder.is_new and folder.audit_id != audit_id:
        raise InputError(f"{out}: holds another audit. Name a new folder with --out.")
    async with open_deployment(server) as deployment:
        status = await deployment.status(audit_id)
        if not status.settled:
            raise UnavailableError(f"Audit {audit_id} is still at work. Wait for it, or cancel it.")
        with exclusive(folder.state):
            folder.claim(audit_id)
            await folder.save_all(deployment, audit_id)
    return status
