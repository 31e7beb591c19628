"""Reads the links, headings and examples of the README and docs/."""

import re

from markdown_it import MarkdownIt

from tests.support.needs import ROOT

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def links(page):
    """The targets of the links and images that stay within the repository."""
    parts = [part for token in tokens(page) for part in token.children or []]
    targets = [part.attrs.get("href", part.attrs.get("src")) for part in parts]
    return [one for one in targets if one is not None and not one.startswith("https://")]


def anchors(page):
    """The anchors that GitHub gives the headings."""
    found = tokens(page)
    titles = [found[i + 1].content for i, one in enumerate(found) if one.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def examples(page, *languages):
    return [one.content for one in tokens(page) if one.type == "fence" and one.info in languages]


def commands(page):
    """The `polaudit` lines of the shell examples."""
    text = "".join(examples(page, "sh", "console")).replace("\\\n", " ")
    return re.findall(r"^(?:\$ )?(?:\w+=\S+ )*(polaudit .*)", text, re.M)
