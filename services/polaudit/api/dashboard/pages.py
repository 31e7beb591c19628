"""The sign-in page, and what a browser lets the dashboard's pages load."""

import base64
import hashlib
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from starlette.responses import HTMLResponse

STATIC = Path(__file__).with_name("static")


def content_policy(*, script: str = "'self'", style: str = "'self'") -> str:
    """With no trusted types allowed, the browser refuses to read any string as markup."""
    return (
        f"default-src 'none'; script-src {script}; style-src {style}; img-src 'self' data:; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'; trusted-types 'none'"
    )


def sign_in_page(headers: Mapping[str, str]) -> HTMLResponse:
    page, policy = _sign_in()
    return HTMLResponse(page, 401, {**headers, "Content-Security-Policy": policy})


@cache
def _sign_in() -> tuple[str, str]:
    """The page holds its own style and script, because no file is served without the token."""
    style, script = _read("base.css"), _read("session.js") + _read("sign-in.js")
    page = _read("sign-in.html").format(style=style, script=script)
    return page, content_policy(script=_hash(script), style=_hash(style))


def _read(name: str) -> str:
    return (STATIC / name).read_text(encoding="utf-8")


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
