"""Reads the first screen out of a report, so that a terminal or notebook gives the same words."""

import re
import textwrap
from dataclasses import dataclass, field
from html import unescape
from pathlib import Path

from polaudit.core.text import count

LONGEST_ALERT = 500  # characters; one may give a reason for each of hundreds of models

_PART = re.compile(r'<(\w+)[^<>]* data-part="(\w+)">(.*?)</\1>', re.S)
_FIGURE = re.compile(r"<code>figures/([^<]+)\.svg</code>")


@dataclass(frozen=True)
class FirstScreen:
    """A report's summary as plain text, which is not to be trusted: the folder may be anyone's.

    Attributes:
        alerts: What undermines the audit.
        claims: Each sentence, and how sure it is.
        closing: How to read them, and what they leave out.
        figure: The name of the chart beside them, if any.
    """

    alerts: list[str] = field(default_factory=list)
    claims: list[tuple[str, str]] = field(default_factory=list)
    closing: str = ""
    figure: str = ""

    @property
    def lines(self) -> list[str]:
        """The summary for a terminal."""
        lines = [f"! {textwrap.shorten(alert, LONGEST_ALERT)}" for alert in self.alerts]
        for text, sureness in self.claims:
            lines += [f"- {text}", *[f"  {sureness}"] * bool(sureness)]
        return lines + [self.closing] * bool(self.closing)


def first_screen(report: Path) -> FirstScreen:
    """Read a report's summary. It is empty if there is no report, or an older version made it."""
    page = report.read_text("utf-8", errors="replace") if report.is_file() else ""
    section = page.partition('<section id="summary"')[2].partition("</section>")[0]
    parts: dict[str, list[str]] = {}
    for _, name, markup in _PART.findall(section):
        text = re.sub(r"<[^<>]*>", "", re.sub("</?code>", "`", markup))
        parts.setdefault(name, []).append(" ".join(unescape(text).split()))
    alerts, notes = parts.get("alert", []), parts.get("note", [])
    alerts += [f"The report has {count(len(notes), 'more note')}."] * bool(notes)
    surenesses = iter(parts.get("sureness", []))
    claims = [(text, next(surenesses, "")) for text in parts.get("claim", [])]
    figure = next(iter(_FIGURE.findall(section)), "")
    return FirstScreen(alerts, claims, " ".join(parts.get("closing", [])), figure)
