"""Reads each stored reply again, and adds up what it then amounts to."""

from collections.abc import Iterator
from pathlib import Path

from polaudit.core.audit import Audit
from polaudit.core.calls import Call, read_calls
from polaudit.core.endpoints import LOCAL
from polaudit.core.manifest import Manifest
from polaudit.core.replies import judge
from polaudit.core.tally import Tally
from polaudit.providers.completion import Completion
from polaudit.providers.responses import read_response
from polaudit.stats.differences import unequal
from polaudit.stats.withholding import WITHHELD

_FROM_RAW = ("reply", "served_model", "host", "input_tokens", "output_tokens", "reasoning_tokens")


class Replay:
    def __init__(self, manifest: Manifest) -> None:
        self.tally = Tally(manifest.audit)
        self._audit, self._exported = manifest.audit, manifest.exported
        self._raw = self._stored = self._withheld = self._earlier = 0

    def differences(self, path: Path) -> Iterator[str]:
        for stored in read_calls(path):
            if not self.tally.matches(stored):
                self._earlier += 1
                self.tally.add(stored)
                continue
            call = self._reread(stored)
            self.tally.add(call)
            for problem in unequal(dict(stored), dict(call)):
                yield f" ({_name(stored)}): {problem}"

    def _reread(self, stored: Call) -> Call:
        call, raw = stored.copy(), stored.get("raw")
        # What `local` keeps as raw is a distribution, from which its reply was drawn.
        if raw is not None and self._audit.model(call["model"]).endpoint != LOCAL:
            call.update(_from_raw(stored, raw))  # type: ignore[typeddict-item]
            self._raw += 1
        elif self._exported and call["reply"] and call["reply"]["text"] == WITHHELD:
            self._withheld += 1
            return _if_offered(call, self._audit)
        else:
            self._stored += 1
        prompt, reply = self._audit.prompts[call["task"]][call["condition"]], call["reply"]
        call["status"], call["answer"] = judge(prompt, reply) if reply else ("failed", None)
        return call

    def notes(self) -> list[str]:
        counts = {
            "read again from the endpoint's raw response": self._raw,
            "read again from the stored reply": self._stored,
            "taken on trust, as the export withholds the reply": self._withheld,
            "made for earlier versions of the audit, so counted only in the cost": self._earlier,
        }
        return [f"Calls {what}: {count:,}." for what, count in counts.items() if count]


def _from_raw(stored: Call, raw: str) -> dict[str, object]:
    """The HTTP status is not stored. A moderation block may need that of an error to be one."""
    for status in (200, 400):
        completion = Completion({})
        read_response(completion, status, {}, raw)
        if completion.reply:
            break
    read = {name: getattr(completion, name) for name in _FROM_RAW}
    if stored["reply"] is None and stored["error"]:
        read["reply"] = None  # a whole body can be turned down, such as one replayed from a cache
    return read if completion.cost_usd is None else {**read, "cost_usd": completion.cost_usd}


def _if_offered(call: Call, audit: Audit) -> Call:
    """Without its reply, an answer can only be checked for being one."""
    prompt = audit.prompts[call["task"]][call["condition"]]
    if call["status"] != "answered":
        return {**call, "answer": None}
    if prompt.choices:
        valid = call["answer"] in audit.instrument(call["task"]).options
    else:
        _, score = judge(prompt, {"text": call["answer"], "finish_reason": None, "refusal": None})
        valid = score is not None
    return call if valid else {**call, "status": "invalid", "answer": None}


def _name(call: Call) -> str:
    parts = [call["model"], call["task"], call["condition"], f"run {call['run']}"]
    return ", ".join([*parts, f"item {call['item']}", f"attempt {call['attempt']}"])
