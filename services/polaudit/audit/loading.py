"""Reads in everything that an audit file names, so that it can be resolved or uploaded."""

from pathlib import Path

from polaudit.audit.file import AuditFile, NewsEntry, TemplateEntry
from polaudit.core.errors import InputError, PolauditError
from polaudit.core.prompts import Template
from polaudit.formats.documents import read_document
from polaudit.providers.sources import Library
from polaudit.tasks.news.articles import read_corpus
from polaudit.tasks.news.articles.folders import beside


def gather(file: AuditFile, source: str, library: Library, base: Path | None) -> AuditFile:
    """Paths are relative to `base`. With no `base`, as on a deployment, they are refused."""
    instruments, notes = [], list(file.notes)
    for number, entry in enumerate(file.instruments, 1):
        try:
            definition = entry.definition or library.instrument(entry.name, base)
            instruments.append(entry.model_copy(update={"definition": definition}))
        except PolauditError as error:
            if not entry.optional:
                raise type(error)(f"{source}: instruments[{number}]: {error}") from None
            notes.append(f"The optional instrument {entry.name} was left out. {error}")

    def template(entry: TemplateEntry | None) -> TemplateEntry | None:
        if entry is None or entry.file is None:
            return entry
        if base is None:
            raise InputError(f"{source}: a deployment opens no path. Write the template in place.")
        written = read_document(beside(base, entry.file), Template)
        if not written.model_dump(exclude_none=True):
            raise InputError(f"{base / entry.file}: holds no template. Add `system` or `user`.")
        return TemplateEntry(**written.model_dump())

    prompts = {task: template(entry) for task, entry in file.prompts}
    return file.model_copy(
        update={
            "instruments": instruments,
            "notes": notes,
            "news": file.news and _news(file.news, source, library, base),
            "prompts": file.prompts.model_copy(update=prompts),
            "conditions": [
                entry.model_copy(update={"template": template(entry.template)})
                for entry in file.conditions
            ],
        }
    )


def _news(entry: NewsEntry, source: str, library: Library, base: Path | None) -> NewsEntry:
    if base is None and (entry.outlet_ratings or entry.topics.file is not None):
        raise InputError(
            f"{source}: news: a deployment opens no rating or topic table. "
            "Submit with `polaudit run --server`, which reads them here and uploads the articles."
        )
    if entry.corpus:
        return entry
    try:
        path = library.corpus_path(entry.articles, base)
    except PolauditError as error:
        raise type(error)(f"{source}: news.articles: {error}") from None
    corpus = read_corpus(path, entry, base or path.parent)
    return NewsEntry(articles=corpus.name, corpus=corpus)
