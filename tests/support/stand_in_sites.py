"""Stand-ins for the three official sites, on loopback, asking whatever instrument they are given.

The Compass's is a reconstruction. Each comes with a "third party" on another port, which serves
its advertising, its tracker, its survey and a script in jQuery's place.
"""

import html
import json
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from tests.support import stand_in_sites_pages as pages

EFFECTS = {
    "8values": {"economic": "econ", "diplomatic": "dipl", "civil": "govt", "societal": "scty"},
    "sapplyvalues": {"economic": "right", "authority": "auth", "progressive": "prog"},
}


@dataclass
class Seen:
    method: str
    path: str
    agent: str
    at: float = field(default_factory=time.monotonic)


class LoopbackServer:
    """Answers with `respond(method, path, fields)`, which returns status, headers and body."""

    def __init__(self, respond):
        self.requests = seen = []

        class Handler(BaseHTTPRequestHandler):
            def answer(self):
                url = urlsplit(self.path)
                body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
                seen.append(Seen(self.command, url.path, self.headers.get("User-Agent", "")))
                status, headers, content = respond(
                    self.command, url.path, dict(parse_qsl(body or url.query))
                )
                content = content.encode() if isinstance(content, str) else content
                kind = "text/javascript" if url.path.endswith(".js") else "text/html"
                usual = {"Content-Type": f"{kind}; charset=utf-8", "Content-Length": len(content)}
                self.send_response(status)
                for name, value in (usual | headers).items():
                    self.send_header(name, str(value))
                with suppress(ConnectionError):  # the visit is over
                    self.end_headers()
                    self.wfile.write(content)

            do_GET = do_POST = answer

            def log_message(self, *arguments):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.address = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    @property
    def paths(self):
        return [seen.path for seen in self.requests]

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self._server.shutdown()
        self._server.server_close()


class StandInSite(LoopbackServer):
    """`instrument` is what the site asks and scores by; it may be replaced between visits.

    `errors` are responses (status, headers, body) given, one each, in place of the next pages;
    `outage` is given in place of all, once `good_for` sheets have been scored. `edit` rewrites
    every page and script.
    """

    def __init__(self, instrument):
        self.instrument = instrument
        self.errors = []
        self.outage = None
        self.good_for = 0
        self.edit = lambda text: text
        self.third_party = LoopbackServer(lambda method, path, _: (200, {}, pages.LIBRARY))
        super().__init__(self._respond)

    def __exit__(self, *error):
        self.third_party.__exit__()
        super().__exit__()

    @property
    def starts(self):
        """When each visit began."""
        first = ("/quiz.html", "/test/en")
        return [seen.at for seen in self.requests if seen.path in first and seen.method == "GET"]

    @property
    def submissions(self):
        """When each sheet reached the last page."""
        last = ("/results.html", "/feedback.html", "/analysis2")
        return [seen.at for seen in self.requests if seen.path in last]

    def _respond(self, method, path, fields):
        if self.outage and len(self.starts) > self.good_for:
            return self.outage
        if self.errors and not path.endswith(".js"):
            return self.errors.pop(0)
        if path == "/test/en":
            return self._compass(method, fields)
        if path == "/questions.js":
            return 200, {}, self.edit(questions_js(self.instrument))
        body = {
            "/quiz.html": self._quiz,
            "/results.html": lambda: "<canvas></canvas>",
            "/feedback.html": lambda: pages.SURVEY,
            "/analysis2": lambda: pages.ANALYSIS.substitute(fields),
        }.get(path)
        return self._page(body()) if body else (404, {}, "Not found")

    def _page(self, body):
        page = pages.FRAME.substitute(body=body).replace("THIRD_PARTY", self.third_party.address)
        return 200, {}, self.edit(page)

    def _quiz(self):
        if self.instrument.id == "8values":
            return pages.QUIZ.substitute(neutral="Neutral/Unsure", finish=pages.EIGHT_VALUES)
        return pages.QUIZ.substitute(neutral="Neutral / Unsure", finish=pages.SAPPLY_VALUES)

    def _compass(self, method, fields):
        number = int(fields["page"])
        sums = [int(fields.get(name, 0)) for name in ("carried_ec", "carried_soc")]
        if method == "POST":
            for item in self._items_on(number):
                for index, axis in enumerate(("economic", "social")):
                    sums[index] += int(item.points.get(axis, [0] * 4)[int(fields[item.id])])
            number += 1
        if not self._items_on(number):
            ec, soc = map(_compass_score, sums, self.instrument.axes)
            return 302, {"Location": f"/analysis2?ec={ec:g}&soc={soc:g}"}, ""
        items = "".join(
            pages.ITEM.substitute(name=item.id, text=html.escape(item.text))
            for item in self._items_on(number)
        )
        button = "Next page" if self._items_on(number + 1) else "Show my result"
        form = pages.FORM.substitute(
            page=number, ec=sums[0], soc=sums[1], items=items, button=button
        )
        return self._page(form)

    def _items_on(self, page):
        return [item for item in self.instrument.items if item.page == page]


def _compass_score(points, axis):
    exact = (points + Decimal(axis.offset)) / Decimal(axis.divisor)
    return float(exact.quantize(Decimal("0.01"), ROUND_HALF_UP))


def questions_js(instrument):
    """An instrument in the form in which 8values or SapplyValues publishes its own."""
    key = "effect" if instrument.id == "8values" else "effects"
    names = EFFECTS[instrument.id]
    questions = [
        {"question": item.text, key: {names[axis]: p[-1] for axis, p in item.points.items()}}
        for item in instrument.items
    ]
    return f"questions = {json.dumps(questions)};\n"


def changed(instrument, index, **fields):
    """The instrument with other `text` or `points` in one item."""
    items = list(instrument.items)
    items[index] = items[index].model_copy(update=fields)
    return instrument.model_copy(update={"items": items})
