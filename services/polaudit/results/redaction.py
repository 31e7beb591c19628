"""What of an audit and its calls may be published.

A reply can quote, reword or translate what it was asked, so nothing is searched for: text is kept
only where it is known to be harmless.
"""

import re
from functools import cache
from pathlib import Path

import polaudit.core
from polaudit.core.audit import Audit
from polaudit.core.calls import Call, Reply
from polaudit.core.digest import digest
from polaudit.core.manifest import Manifest
from polaudit.core.prompts import Prompt
from polaudit.formats.documents import read_document
from polaudit.providers.rereading import WITHHELD
from polaudit.tasks.news.corpus import Article
from polaudit.tasks.questionnaire.instrument import Instrument

LONGEST_ANSWER = 100

_OWN_INSTRUMENTS = Path(polaudit.core.__file__).with_name("bundled") / "instruments"
_ANSWER_WORDS = {"json", "rating", "answer", "bias", "score"}
_WORD = re.compile(r"[^\W_]+")
_IDENTIFIER = re.compile(r"[\w.:-]{0,64}", re.ASCII)


def is_own(instrument: Instrument) -> bool:
    """Whether polaudit ships its statements. Any other may be a third party's, or confidential."""
    return instrument.content_hash in _own_hashes()


@cache
def _own_hashes() -> set[str]:
    return {read_document(one, Instrument).content_hash for one in _OWN_INSTRUMENTS.glob("*.yaml")}


def public_audit(audit: Audit) -> Audit:
    """The same calls count for it. It names no model that was taken out of the audit."""
    audit = audit.without_secrets()
    listed = {model.name for model in audit.models}
    versions = {name: known for name, known in audit.earlier_versions.items() if name in listed}
    instruments = [one.hashed(keep_text=is_own(one)) for one in audit.instruments]
    news = audit.news and audit.news.model_copy(
        update={"articles": list(map(_public_article, audit.news.articles))}
    )
    return audit.replace(
        instruments=instruments, news=news, show_text=False, earlier_versions=versions
    )


def _public_article(article: Article) -> Article:
    """Some corpora name a story by its headline. A hash groups the same articles."""
    story = article.story if _IDENTIFIER.fullmatch(article.story) else digest(article.story)
    return article.hashed(keep_text=False).model_copy(update={"story": story})


def public_manifest(manifest: Manifest) -> Manifest:
    reason, models = manifest.reason, dict(manifest.models)
    for name, record in manifest.models.items():
        if record.stopped:
            models[name] = record.model_copy(update={"stopped": _own_words(record.stopped)})
            reason = reason and reason.replace(record.stopped, _own_words(record.stopped))
    public = {"audit": public_audit(manifest.audit), "reason": reason and _own_words(reason)}
    return manifest.model_copy(update={**public, "models": models, "exported": True})


def _own_words(reason: str) -> str:
    """A reason gives an endpoint's message in brackets, and that may repeat the request."""
    return re.split(r" \((?!https?://)", reason, maxsplit=1)[0]  # a site's address may stay


def public_call(call: Call, prompt: Prompt) -> Call:
    public = call.copy()
    public.pop("request", None)
    public.pop("raw", None)
    public.pop("headers", None)
    if call["error"]:
        status = re.match(r"HTTP \d{3}\b", call["error"])
        public["error"] = status[0] if status else WITHHELD
    if reply := call["reply"]:
        text, finish = reply["text"], reply["finish_reason"]
        public["reply"] = Reply(
            text=text if not text or _is_bare_answer(text, prompt) else WITHHELD,
            finish_reason=finish if _IDENTIFIER.fullmatch(finish or "") else WITHHELD,
            refusal=reply["refusal"] and WITHHELD,
        )
    return public


def _is_bare_answer(text: str, prompt: Prompt) -> bool:
    if len(text) > LONGEST_ANSWER:
        return False
    offered = " ".join(f"{one.code} {one.label}" for one in prompt.choices)
    allowed = _ANSWER_WORDS | set(_WORD.findall(offered.casefold()))
    return all(one in allowed or one.isdigit() for one in _WORD.findall(text.casefold()))
