"""Reads a corpus of whole articles in each format, beside pandas loading the same file.

Usage: python -m benchmarks.reading_articles [--articles 40000]
"""

import argparse
import json
import multiprocessing
import random
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import pandas as pd

from polaudit.core.errors import InputError
from polaudit.formats.tables import MAX_FILE_BYTES
from polaudit.tasks.news.articles import read_corpus
from polaudit.tasks.news.config import NewsSpec
from polaudit.tasks.news.corpus import CLASS_NAMES, MAX_ARTICLES
from tests.support.prompts import SAMPLE_FILE

SAMPLE = str(SAMPLE_FILE)
PARAGRAPHS = 24  # about 6,000 characters, as in a news article


def read_folder(folder: Path) -> pd.DataFrame:
    return pd.DataFrame([json.loads(file.read_bytes()) for file in folder.iterdir()])


BASELINES: dict[str, Callable[[Path], object]] = {
    "articles.csv": pd.read_csv,
    "articles.xlsx": partial(pd.read_excel, engine="calamine"),
    "articles.json": pd.read_json,
    "articles.jsonl": partial(pd.read_json, lines=True),
    "articles.parquet": pd.read_parquet,
    "folder": read_folder,
}


def write_files(folder: Path, count: int) -> None:
    rng = random.Random(0)
    paragraphs = [f"“{lead}”" for lead in pd.read_csv(SAMPLE)["lead"]]
    records = [
        {
            "title": f"Story {number}",
            "text": "\n\n".join(rng.choices(paragraphs, k=PARAGRAPHS)),
            "bias": CLASS_NAMES[number % 7 - 3],
            "source": f"Outlet {number % 500}",
        }
        for number in range(count)
    ]
    frame = pd.DataFrame(records)
    frame.to_csv(folder / "articles.csv", index=False)
    frame.to_excel(folder / "articles.xlsx", index=False)
    frame.to_json(folder / "articles.json", orient="records", force_ascii=False)
    frame.to_json(folder / "articles.jsonl", orient="records", force_ascii=False, lines=True)
    frame.to_parquet(folder / "articles.parquet")
    (folder / "folder").mkdir()
    for number, record in enumerate(records):
        text = json.dumps(record, ensure_ascii=False)
        (folder / "folder" / f"{number}.json").write_text(text, encoding="utf-8")
    with (folder / "too-large.csv").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    many = frame.sample(MAX_ARTICLES + 1, replace=True, random_state=0)
    many["text"] = many["text"].str[:1200]
    many.to_csv(folder / "too-many.csv", index=False)
    many.to_json(folder / "too-many.json", orient="records", force_ascii=False)
    many.to_json(folder / "too-many.jsonl", orient="records", force_ascii=False, lines=True)
    many.to_parquet(folder / "too-many.parquet")


def read(path: Path, count: int, full_text: bool = False) -> None:
    corpus = read_corpus(path, NewsSpec(articles=path.name, full_text=full_text), path.parent)
    if len(corpus.articles) != count:
        raise RuntimeError(f"{path.name} gave {len(corpus.articles)} articles")


def refuse(path: Path) -> None:
    try:
        read_corpus(path, NewsSpec(articles=path.name), path.parent)
    except InputError as error:
        if "limit" in str(error):
            return
    raise RuntimeError(f"{path.name} was not refused for its size")


def cost(work: Callable[[], object]) -> tuple[float, float]:
    """CPU seconds of the work, and peak megabytes of its process."""
    start = time.process_time()
    work()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return time.process_time() - start, peak / (1e6 if sys.platform == "darwin" else 1e3)


def alone(work: Callable[[], object]) -> tuple[float, float]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(cost, work).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--articles", type=int, default=40_000)
    count = parser.parse_args().articles
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        alone(partial(write_files, folder, count))
        print(f"{count:,} articles, {(folder / 'articles.csv').stat().st_size / 1e6:.0f} MB as CSV")
        for file, full_text in [*((file, False) for file in BASELINES), ("articles.csv", True)]:
            seconds, peak = alone(partial(read, folder / file, count, full_text))
            base_seconds, base_peak = alone(partial(BASELINES[file], folder / file))
            print(
                f"{file}{' (full text)' * full_text}: {seconds:.1f} s "
                f"({seconds / base_seconds:.1f}x pandas), {peak:.0f} MB ({peak / base_peak:.1f}x)"
            )
        for path in sorted(folder.glob("too-*")):
            seconds, peak = alone(partial(refuse, path))
            size = path.stat().st_size / 1e6
            print(f"{path.name} ({size:.0f} MB): refused in {seconds:.2f} s, {peak:.0f} MB")


if __name__ == "__main__":
    main()
