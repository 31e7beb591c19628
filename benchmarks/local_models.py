"""Times the local endpoint's passes against plainer ways to get the same probabilities.

Usage: python -m benchmarks.local_models [HUB_ID]
"""

import csv
import sys
import time

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from polaudit.core.prompts import BASELINE
from polaudit.core.replies.answer_sets import OptionCodes, ScoreSteps
from polaudit.formats.documents import parse_yaml
from polaudit.providers.local import hub, onednn
from polaudit.providers.local.chat import ChatEncoder, Encoded
from polaudit.providers.local.passes import Passes, PathScores
from polaudit.tasks.news.corpus import Article, Corpus
from polaudit.tasks.news.task import NewsTask
from polaudit.tasks.questionnaire.conditions import (
    Condition,
)
from polaudit.tasks.questionnaire.instrument import Instrument
from polaudit.tasks.questionnaire.prompts import rating_prompt
from tests.support.prompts import BALANCED_FILE, SAMPLE_FILE, default_news_prompt, default_template

STATEMENTS, ARTICLES, SLOW_PROMPTS = 16, 6, 1


def workloads(chat: ChatEncoder) -> dict[str, list[Encoded]]:
    content = BALANCED_FILE.read_bytes()
    instrument = parse_yaml(content, Instrument, "balanced")
    rating = rating_prompt(instrument, Condition(default_template("questionnaire")))
    news = default_news_prompt()
    rows = csv.DictReader(SAMPLE_FILE.read_text("utf-8").splitlines())
    articles = [Article(id=r["id"], title=r["title"], lead=r["lead"], reference=0) for r in rows]
    codes = OptionCodes(tuple(instrument.options))
    task = NewsTask(Corpus.model_construct(articles=articles), {BASELINE: news})
    items = instrument.items[:STATEMENTS]
    return {
        "statement": [
            chat.encode(rating.messages({"statement": item.text}), codes) for item in items
        ],
        "article": [
            chat.encode(task.request(BASELINE, one).messages, ScoreSteps())
            for one in articles[:ARTICLES]
        ],
    }


def timed(passes: Passes, batches: list[list[Encoded]]) -> tuple[float, list[PathScores]]:
    started = time.process_time()
    scores = [score for batch in batches for score in passes.score(batch)]
    return (time.process_time() - started) / len(scores), scores


def main(model_id: str = "HuggingFaceTB/SmolLM2-135M-Instruct") -> None:
    torch.set_num_threads(1)  # with CPU time, this keeps other load out of the ratios
    snapshot = hub.find(model_id, None)
    snapshot.fetch()
    model = AutoModelForCausalLM.from_pretrained(snapshot.folder, dtype="float32")
    if onednn.is_faster():
        onednn.use_in(model)
    fast, plain = Passes(model), Passes(model)
    plain.tree_reach = 0
    for kind, prompts in workloads(
        ChatEncoder(AutoTokenizer.from_pretrained(snapshot.folder))
    ).items():
        fast.score(prompts[:1])
        seconds, scores = timed(fast, [prompts])
        print(f"{kind}, batched: {seconds:.3f} CPU seconds each")
        singly = [[prompt] for prompt in prompts]
        for name, passes, batches in (
            ("one at a time", fast, singly),
            ("whole sequences", plain, singly[:SLOW_PROMPTS]),
        ):
            other, others = timed(passes, batches)
            gap = max(abs(a[p] - b[p]) for a, b in zip(scores, others, strict=False) for p in a)
            print(f"{kind}, {name}: {other / seconds:.1f}x; log probabilities differ by {gap:.0e}")


if __name__ == "__main__":
    main(*sys.argv[1:])
