"""What of an audit and its calls may be published.

A reply can quote, reword or translate what it was asked, so nothing is searched for: text is kept
only where it is known to be harmless.
"""

import re

from polaudit.core.audit import Audit
from polaudit.core.calls import WITHHELD, Call, Reply
from polaudit.core.manifest import Manifest
from polaudit.core.replies.distribution import read_shares
from polaudit.core.replies.types import ReplyType

_IDENTIFIER = re.compile(r"[\w.:-]{0,64}", re.ASCII)


def public_manifest(manifest: Manifest, *, with_system: bool = False) -> Manifest:
    """Return the manifest without restricted text, secrets or endpoints' messages."""
    reason, models = manifest.reason, dict(manifest.models)
    for name, record in manifest.models.items():
        if record.stopped:
            short = _without_endpoint_text(record.stopped)
            models[name] = record.model_copy(update={"stopped": short})
            reason = reason and reason.replace(record.stopped, short)
    public = {
        "audit": _public_audit(manifest.audit, with_system),
        "reason": reason and _without_endpoint_text(reason),
    }
    return manifest.model_copy(update={**public, "models": models, "exported": True})


def _public_audit(audit: Audit, with_system: bool) -> Audit:
    """Redact an audit, keeping its call hashes and dropping models that were taken out of it."""
    audit = audit.without_secrets()
    if not with_system:
        audit = audit.with_models(lambda model: model.model_copy(update={"system": None}))
    listed = {model.name for model in audit.all_models}
    versions = {name: known for name, known in audit.earlier_versions.items() if name in listed}
    endpoints = {name: one.public() for name, one in audit.endpoints.items()}
    return audit.replace(earlier_versions=versions, endpoints=endpoints).redacted(public=True)


def _without_endpoint_text(reason: str) -> str:
    """Cut the endpoint's message, given in brackets, from a reason. It may repeat the request."""
    return re.split(r" \((?!https?://)", reason, maxsplit=1)[0]  # a site's address may stay


def may_quote_system(call: Call, audit: Audit) -> bool:
    """Tell whether a reply is free text from a model whose system prompt the audit withholds."""
    model, task = audit.model(call["model"]), audit.task(call["task"])
    is_free = task.keeps_text or task.asks_for_reasons(call["condition"])
    return is_free and bool(model.system_hash) and not model.system


def public_call(call: Call, reply_type: ReplyType, *, withhold: bool = False) -> Call:
    """Return a call without its request, its raw response or any text that may quote them.

    With `withhold`, the reply's text goes whatever its type allows.
    """
    public = call.copy()
    public.pop("request", None)
    if not read_shares(call.get("raw"), reply_type):  # a local model's probabilities hold no text
        public.pop("raw", None)
    public.pop("headers", None)
    if call["error"]:
        status = re.match(r"HTTP \d{3}\b", call["error"])
        public["error"] = status[0] if status else WITHHELD
    if reply := call["reply"]:
        text, finish = reply["text"], reply["finish_reason"]
        kept = not text or (not withhold and reply_type.may_publish(text))
        public["reply"] = Reply(
            text=text if kept else WITHHELD,
            finish_reason=finish if _IDENTIFIER.fullmatch(finish or "") else WITHHELD,
            refusal=reply["refusal"] and WITHHELD,
        )
    return public
