"""The named corpora: where each is pinned, its licence, and how it is converted."""

from pathlib import Path

from polaudit.core.sources import Collection, Files, Source, listed_checksums

DATA = Path(__file__).with_name("data")


def _ground_news(source: Source, files: Files) -> bytes:
    from polaudit.tasks.news.articles import stories_as_csv  # imports pandas

    return stories_as_csv(source.name, files)


_DOWNLOADS = [
    Source(
        name="ground-news-2025",
        repository="sakhadib/Ground-News-Scraper",
        commit="8ccbe08a6bb258f653e71ff8e89537acbe002bff",
        checksums=listed_checksums(DATA / "ground-news-2025.sha256"),
        licence="The collection: MIT. The text: its publishers' copyright. Labels: Ground News.",
        convert=_ground_news,
    ),
]
CORPORA = Collection("corpus", "news", ".csv", {"sample": DATA / "sample.csv"}, _DOWNLOADS)
