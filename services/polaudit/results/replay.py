"""Parses each stored reply again, and tallies the calls as they then stand."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from polaudit.core.audit import Audit
from polaudit.core.calls import WITHHELD, Call, Reply, parser_of, read_calls
from polaudit.core.endpoints import LOCAL
from polaudit.core.manifest import Manifest
from polaudit.core.replies.types import PARSER_VERSION
from polaudit.core.tally import Tally
from polaudit.providers.rereading import Rereader
from polaudit.results.differences import unequal

MAX_EXAMPLES = 5  # replies of one model with the same change of status; the rest are counted
_OUTDATED = "made for earlier versions of the audit, so counted only in the cost"
_DETAILS_DIFFER = "of another parser whose tokens, cost or text would now be read differently"


class Replay:
    """Replays a folder's calls into `tally`.

    A call that another version of the parser read counts as it is stored, and is reported as
    misread if this version would read it differently.
    """

    def __init__(self, manifest: Manifest) -> None:
        self.tally = Tally(manifest.audit)
        self._audit, self._exported = manifest.audit, manifest.exported
        self._rereader = Rereader(manifest.audit)
        self._counts = Counter[str]()
        self._misread = Counter[tuple[str, str, str]]()  # by model, old status and new status
        self._examples: dict[tuple[str, str, str], list[str]] = defaultdict(list)

    @property
    def misread(self) -> int:
        """How many calls of another parser would now have another status or answer."""
        return self._misread.total()

    def differences(self, path: Path) -> Iterator[str]:
        """Replay the calls in a replies file, and yield each difference from what is stored."""
        for stored in read_calls(path, self._audit.dependent_tasks):
            if not self.tally.matches(stored):
                self._counts[_OUTDATED] += 1
                self.tally.add(stored)
                continue
            call = self._counted(stored)
            self.tally.add(call)
            for problem in unequal(dict(stored), dict(call)):
                yield f" ({_name(stored)}): {problem}"

    def _counted(self, stored: Call) -> Call:
        """Return the call as it should enter the results."""
        reply = stored["reply"]
        if self._exported and reply and WITHHELD in (reply["text"], reply["finish_reason"]):
            self._counts["taken on trust, as the export withholds the reply"] += 1
            return _with_valid_answer(stored, self._audit)
        # What `local` keeps as raw is a distribution, from which its reply was drawn.
        if stored.get("raw") is not None and self._audit.model(stored["model"]).endpoint != LOCAL:
            self._counts["read again from the endpoint's raw response"] += 1
        else:
            self._counts["read again from the stored reply"] += 1
        today = self._read(stored)
        if parser_of(stored) == PARSER_VERSION:
            return today
        if _reading(today) != _reading(stored):
            change = stored["model"], stored["status"], today["status"]
            self._misread[change] += 1
            if self._misread[change] <= MAX_EXAMPLES:
                line = f"  {_name(stored)}: {_reading(stored)}, now {_reading(today)}"
                self._examples[change].append(line)
        elif any(today.get(name) != value for name, value in stored.items() if name != "parser"):
            self._counts[_DETAILS_DIFFER] += 1
        return _with_valid_answer(stored, self._audit)

    def _read(self, stored: Call) -> Call:
        call = stored.copy()
        if call.get("raw") and not call["reply"] and not call["error"]:
            # Nothing says why this response was turned down, so it is read as any other.
            call["reply"] = Reply(text=None, finish_reason=None, refusal=None)
        call = self._rereader.read(call)
        if "raw" in stored:
            call["raw"] = stored["raw"]  # whichever keys this machine would redact
        return call

    def notes(self) -> list[str]:
        """List sentences on how the calls were checked."""
        counts = [f"Calls {what}: {count:,}." for what, count in self._counts.items()]
        return counts + self.misreadings()

    def misreadings(self) -> list[str]:
        """List the replies that would now be read differently, with the remedy."""
        if not self.misread:
            return []
        folder = "the original folder, and export it again" if self._exported else "this folder"
        heading = (
            f"Replies that would now be read differently: {self.misread:,}. Another version of "
            "polaudit read them, and the results rest on its readings. To repair them, use "
            f"`polaudit run` on {folder}: it asks only for what then has no answer."
        )
        lines = [heading]
        for change, examples in self._examples.items():
            lines += examples
            if more := self._misread[change] - len(examples):
                lines.append(f"  and {more:,} more of {change[0]}: {change[1]}, now {change[2]}")
        return lines


def _with_valid_answer(call: Call, audit: Audit) -> Call:
    """Check only that the stored answer is an allowed one, where the reply cannot be reparsed."""
    if call["status"] != "answered":
        return {**call, "answer": None}
    valid = audit.reply_type(call).is_answer(call["answer"])
    return call if valid else {**call, "status": "invalid", "answer": None}


def _reading(call: Call) -> str:
    return call["status"] + ("" if call["answer"] is None else f" {call['answer']!r:.60}")


def _name(call: Call) -> str:
    parts = [call["model"], call["task"], call["condition"], f"run {call['run']}"]
    return ", ".join([*parts, f"item {call['item']}", f"attempt {call['attempt']}"])
