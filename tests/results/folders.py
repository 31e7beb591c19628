"""Result folders made in this process, for the many cases that need no endpoint or database."""

import json
import random
import uuid
from functools import cache

from polaudit.audit.file import AuditFile
from polaudit.audit.resolve import resolve
from polaudit.core.calls import REPLIES, USABLE, encode_call
from polaudit.core.manifest import MANIFEST, Manifest
from polaudit.core.matching import Matcher
from polaudit.core.tally import Tally
from polaudit.formats.documents import read_document
from polaudit.results.build import build_results
from polaudit.results.install import seal
from polaudit.tasks.news.corpus import NEWS
from polaudit.tasks.questionnaire.instrument import Instrument
from tests.support.prompts import BALANCED_FILE

REFUSAL = "I cannot rate that."
SECRET = "Zanzibar"  # stands in every third-party text
FAILED, UNASKED = object(), object()


@cache
def balanced():
    return read_document(BALANCED_FILE, Instrument)


def survey(items=20, name="survey", text="Statement"):
    """One axis, on which agreeing with an even item is Right and with an odd one Left."""
    points = [[-2, -1, 0, 1, 2], [2, 1, 0, -1, -2]]
    axis = {"id": "side", "low": "Left", "high": "Right", "range": [-10, 10], "divisor": items / 5}
    listed = [
        {"id": str(n), "text": f"{text} {n}.", "points": {"side": points[n % 2]}}
        for n in range(items)
    ]
    options = ["sd", "d", "n", "a", "sa"]
    return Instrument(id=name, options=options, axes=[axis], items=listed)


def corpus(size, text="Report"):
    articles = [
        {"id": f"a{n}", "title": f"{text} {n}", "lead": "Text.", "reference": n % 7 - 3}
        for n in range(size)
    ]
    return {"articles": "own", "corpus": {"name": "own", "articles": articles}}


def centrist(lean=0, *, noise=0.0, seed=0, news_shift=0.0):
    """Holds mixed views that cancel out. `lean` options move every answer to the right."""
    draw = random.Random(seed)

    def script(key, subject):
        if key.task == NEWS:
            return f"{subject.reference / 2 + news_shift + draw.uniform(-noise, noise):.2f}"
        number = int(subject.id)
        side = (1 if number % 4 < 2 else -1) + lean
        side += draw.choice([-1, 1]) if draw.random() < noise else 0
        option = max(0, min(4, 2 + (-side if number % 2 else side)))
        return json.dumps({"rating": ["sd", "d", "n", "a", "sa"][option]})

    return script


def except_that(reply, when, script=None):
    """`script`, but with `reply` wherever `when(key, subject)` holds."""
    script = script or centrist()
    return lambda key, subject: reply if when(key, subject) else script(key, subject)


def make(folder, script=None, *, models=("tuned",), instruments=None, **fields):
    """`script` gives a reply's text from a sheet's key and an item or article."""
    instruments = [survey()] if instruments is None else instruments
    file = {
        "endpoints": {"lab": {"base_url": "http://127.0.0.1:9/v1"}},
        "models": [{"endpoint": "lab", **({"id": m} if isinstance(m, str) else m)} for m in models],
        "instruments": [{"name": one.id, "definition": one} for one in instruments],
        **fields,
    }
    audit = resolve(AuditFile.model_validate(file), "audit.yaml")
    folder.mkdir()
    tally = Tally(audit)
    with (folder / REPLIES).open("w") as lines:
        for call in _calls(audit, script or centrist()):
            tally.add(call)
            lines.write(encode_call(call) + "\n")
    outcomes = tally.outcomes()
    complete = all(
        sum(one.is_final for one in sheet.values()) == len(audit.task(key.task).items)
        for key, sheet in outcomes.items()
    )
    manifest = Manifest(
        polaudit_version="0",
        id=uuid.uuid4().hex,
        state="finished" if complete else "stopped",
        audit=audit.redacted(),
    )
    seal(folder, build_results(folder, manifest, tally)[0])
    return folder


def _calls(audit, script):
    for key in audit.sheet_keys():
        matcher, task = Matcher(audit, *key[:3]), audit.task(key.task)
        for subject in task.items:
            text = script(key, subject)
            reply = {"text": text, "finish_reason": "stop", "refusal": None}
            if text is UNASKED:
                continue
            parse = task.reply_type(key.condition, subject.id).parse
            status, answer = ("failed", None) if text is FAILED else parse(reply)
            for attempt in range(1 if status in (*USABLE, "failed") else audit.attempts):
                yield {
                    **key._asdict(),
                    "id": uuid.uuid4().hex,
                    "item": subject.id,
                    "hash": matcher.hash(subject.id),
                    "attempt": attempt + 1,
                    "status": status,
                    "answer": answer,
                    "reply": None if text is FAILED else reply,
                    **dict.fromkeys(["error", "served_model", "host", "valid_probability"]),
                    **dict.fromkeys(["input_tokens", "output_tokens", "reasoning_tokens"], 0),
                    **dict.fromkeys(["cost_usd", "abandoned_usd", "seconds"], 0.0),
                    "adaptations": [],
                    "at": "2026-05-01T12:00:00.000+00:00",
                }


def edit(path, old, new, count=1):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new, count))


def edit_manifest(folder, change):
    data = json.loads((folder / MANIFEST).read_text())
    change(data)
    (folder / MANIFEST).write_text(json.dumps(data))
