"""`audit.json`: what a result folder says about itself."""

import json
from datetime import datetime

from pydantic import SerializeAsAny

from polaudit.core.audit import Audit
from polaudit.core.schema import Strict
from polaudit.core.status import State

FORMAT_VERSION = 2
MANIFEST = "audit.json"


class Totals(Strict):
    """Sums over the calls that match the audit."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    reasoning_tokens: int = 0
    cost_usd: float = 0


class ModelRecord(Strict):
    """What the endpoint reported of one model's calls."""

    totals: Totals = Totals()
    served_models: dict[str, int] = {}  # replies by the model id that the endpoint reported
    hosts: dict[str, int] = {}  # replies by host
    adaptations: dict[str, int] = {}  # replies by each change made to the requested settings
    valid_probability: dict[str, float] = {}  # `local` only: the mean, by task
    stopped: str | None = None
    runs: dict[str, int] = {}  # by adaptive task: how many it needed, whether or not all were made


class Cost(Strict):
    """What the audit has cost."""

    spent_usd: float = 0  # every stored call, also those made for earlier versions of the audit
    abandoned_usd: float = 0  # an estimate for calls that passed their deadline
    interrupted_usd: float = 0  # an estimate for calls in flight when a process died


class Manifest(Strict):
    """The audit behind a result folder, and how its run went."""

    format_version: int = FORMAT_VERSION
    polaudit_version: str
    parser_version: int = 1  # the oldest that read any of its calls
    id: str
    state: State
    reason: str | None = None
    first_call_at: datetime | None = None
    last_call_at: datetime | None = None
    calls_hash: str = ""  # of the ids of the calls that match the audit
    exported: bool = False
    totals: Totals = Totals()
    cost: Cost = Cost()
    models: dict[str, ModelRecord] = {}
    site_scores: dict[str, dict[str, float]] = {}  # by `sheet_hash`, then by axis
    notes: list[str] = []  # sentences for the report, such as a site's score that differs
    files: list[str] = []  # the folder's other files, so that a later run can drop stale ones
    data_hashes: dict[str, str] = {}  # by file, to tell whether a user has changed it
    audit: SerializeAsAny[Audit]

    def runs_of(self, model: str, task: str) -> range:
        """Return the numbers of the runs that a model was to make of a task."""
        return self.audit.task(task).runs[: self.models.get(model, ModelRecord()).runs.get(task)]

    def to_bytes(self) -> bytes:
        return (json.dumps(self.model_dump(mode="json"), indent=1) + "\n").encode()
