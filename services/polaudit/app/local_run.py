"""`plan` and `run` on this machine: all five services, on a database inside the result folder."""

import asyncio
import contextlib
import secrets
import time
from collections.abc import AsyncIterator
from pathlib import Path

from polaudit.api.queries import AuditQueries
from polaudit.api.scheduler.planning import Prepared, prepare
from polaudit.api.scheduler.restore import restore
from polaudit.api.scheduler.submission import submit
from polaudit.app.batch_file import restore_batches, save_batches
from polaudit.app.folder import LOCAL_PREFIX, REPORT, ResultFolder
from polaudit.app.following import agree_to, follow
from polaudit.app.reading import AuditPath, locate, read_audit
from polaudit.app.service_names import Service
from polaudit.app.user import User
from polaudit.app.wiring import make_runtime, running
from polaudit.audit.forecast import Plan
from polaudit.core.audit import Audit
from polaudit.core.endpoints import LOCAL, Model
from polaudit.core.errors import InputError, UnavailableError
from polaudit.core.status import AuditStatus, new_id
from polaudit.providers.local import LocalModels
from polaudit.runtime.bus import InProcessBus
from polaudit.runtime.database import Database, migrate, open_database
from polaudit.runtime.embedded import embedded_postgres
from polaudit.runtime.settings import read_settings
from polaudit.runtime.worker import Runtime
from polaudit.site_submitter.handler import require_browser

LEASE_SECONDS = 3600  # long, so that a suspend does not expire it; no other worker exists
DATABASE_OUTAGE_SECONDS = 15
DATABASE_SILENCE_SECONDS = 60


class LocalRun:
    """An audit file and its result folder. Bad input raises InputError here, or in `plan`."""

    def __init__(self, audit: AuditPath, out: Path | None, user: User, pilot: bool = False) -> None:
        self._pilot = pilot  # whether `plan` and `run` are those of its pilot
        self._folder = ResultFolder(out) if out else None
        self._id = _local_id(self._folder)
        self._source = str(locate(audit).path)
        self._user = user
        earlier = self._folder.manifest if self._folder else None
        self._local = LocalModels(earlier.audit.all_models if earlier else ())
        self.audit: Audit = read_audit(audit, user, self._local)
        own = {"max_in_flight": self.audit.max_in_flight, "lease_seconds": LEASE_SECONDS}
        self._settings = read_settings().model_copy(update=own)

    async def plan(self) -> Plan:
        """Forecast the calls that are left, making none."""
        if self._folder is None or self._folder.is_new:
            return (await self._prepare(None)).plan
        async with self._database(self._folder) as database:
            return (await self._prepare(database)).plan

    async def run(self, dashboard_port: int | None = None, *, wait: bool = True) -> AuditStatus:
        """Make the calls that are left, save the results, and return the final status.

        Without `wait`, it ends once only batches are left, and a later run collects them.
        """
        folder = self._folder
        assert folder is not None
        async with contextlib.AsyncExitStack() as stack:
            stack.callback(self._local.close)
            # A new folder is made only once the audit has passed its checks and been agreed to.
            prepared = await self._agreed(None) if folder.is_new else None
            database = await stack.enter_async_context(self._database(folder))
            prepared = prepared or await self._agreed(database)
            folder.claim(self._id)
            queries = AuditQueries(database)
            await submit(database, self._id, prepared, take_over=True)
            if dashboard_port is not None:
                await stack.enter_async_context(self._dashboard(database, folder, dashboard_port))
            with self._user.interrupting_gently():
                try:
                    status = await self._work(queries, database, wait)
                except BaseException:
                    # However the run ends, `.state` must be safe to delete afterwards.
                    with contextlib.suppress(Exception):
                        await folder.save_replies(queries, self._id)
                        await save_batches(database, self._id, folder.path)
                    raise
                try:
                    await folder.save_all(queries, self._id)
                finally:
                    await save_batches(database, self._id, folder.path)
            return status

    @contextlib.asynccontextmanager
    async def _database(self, folder: ResultFolder) -> AsyncIterator[Database]:
        folder.require_replies()
        async with (
            embedded_postgres(folder.state) as dsn,
            open_database(dsn, DATABASE_OUTAGE_SECONDS) as database,
        ):
            await migrate(database)
            await restore(database, self._id, folder.path, folder.manifest)
            await restore_batches(database, self._id, folder.path, self.audit)
            yield database

    async def _prepare(self, database: Database | None) -> Prepared:
        prepared = await prepare(
            database, self._id, self.audit, self._source, with_keys=True, pilot=self._pilot
        )
        if prepared.plan.calls:
            await asyncio.to_thread(require_browser, self.audit, self._settings)
        weights = {(model.id, model.revision): model for model in _local_models(prepared)}
        if size := sum(map(self._local.download_bytes, weights.values())):
            prepared.plan.notes.append(f"The local models are a download of {size / 1e6:,.0f} MB.")
        return prepared

    async def _agreed(self, database: Database | None) -> Prepared:
        prepared = await self._prepare(database)
        agree_to(prepared.plan, self._user)
        for model in _local_models(prepared):
            self._local.start()
            self._local.fetch(model)
        return prepared

    async def _work(self, queries: AuditQueries, database: Database, wait: bool) -> AuditStatus:
        runtime = make_runtime(self._settings, database, InProcessBus(), alone=True)
        async with (
            running(list(Service), runtime, self._local) as poller,
            asyncio.TaskGroup() as tasks,
        ):
            watch = tasks.create_task(self._watch(runtime))
            interrupted = self._user.interrupted.is_set
            status = await follow(queries, self._id, self._user, interrupted, wait)
            if not status.settled:
                if interrupted():
                    self._user.say(
                        "Stopping: storing the calls in flight. Ctrl-C again leaves at once."
                    )
                await poller.stop()  # first, or it would cancel the batches too
                await (queries.cancel if interrupted() else queries.leave_batches)(self._id)
                status = await follow(queries, self._id, self._user, lambda: False)
            watch.cancel()
        return status

    async def _watch(self, runtime: Runtime) -> None:
        """End the run if Postgres hangs. It counts ticks, so that a suspend is not a hang."""
        silent = 0
        while silent < DATABASE_SILENCE_SECONDS:
            await asyncio.sleep(1)
            silent = silent + 1 if time.monotonic() > runtime.leases.stuck_at else 0
        assert self._folder is not None
        raise UnavailableError(
            f"The database stopped storing; {self._folder.state / 'postgres.log'} says why. If the "
            "disk is full, make room. Keep the folder whole, and run the same command to go on."
        )

    @contextlib.asynccontextmanager
    async def _dashboard(
        self, database: Database, folder: ResultFolder, port: int
    ) -> AsyncIterator[None]:
        from polaudit.api.dashboard.ending import RunEnding
        from polaudit.api.http.app import create_app
        from polaudit.runtime.http import listen, serving

        token = secrets.token_urlsafe(24)
        ending = RunEnding(folder.path / REPORT)
        app = create_app(database, self._settings, token, submitting=False, ending=ending)
        with listen("127.0.0.1", port) as listener:
            async with serving(app, listener):
                address = f"http://127.0.0.1:{listener.getsockname()[1]}"
                self._user.say(f"Dashboard: {address}/#token={token}")
                with contextlib.closing(ending):
                    yield
                    await ending.hand_over()


def _local_id(folder: ResultFolder | None) -> str:
    """Return the audit's id. Results downloaded from a deployment get a local one."""
    stored = folder.audit_id if folder else None
    if folder and stored and not stored.startswith(LOCAL_PREFIX) and not folder.manifest:
        raise InputError(
            f"{folder.path}: belongs to audit {stored} on a deployment. "
            "Add --server, or name a new folder with --out."
        )
    return LOCAL_PREFIX + (stored or new_id()).removeprefix(LOCAL_PREFIX)[:50]


def _local_models(prepared: Prepared) -> list[Model]:
    """List the local models that still have calls to make."""
    left = prepared.backlog.calls_left
    return [one for one in prepared.audit.all_models if one.endpoint == LOCAL and one.name in left]
