"""The sign-in page, and the Content-Security-Policy of the dashboard's pages."""

import base64
import hashlib
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from starlette.responses import HTMLResponse

STATIC = Path(__file__).with_name("static")


def content_policy(*, script: str = "'self'", style: str = "'self'") -> str:
    """Build the policy. It allows no Trusted Types, so no string can be parsed as markup."""
    return (
        f"default-src 'none'; script-src {script}; style-src {style}; img-src 'self' data:; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'; trusted-types 'none'"
    )


def sign_in_page(headers: Mapping[str, str]) -> HTMLResponse:
    """Return the sign-in form as a 401 response."""
    page, policy = _sign_in()
    return HTMLResponse(page, 401, {**headers, "Content-Security-Policy": policy})


@cache
def _sign_in() -> tuple[str, str]:
    """Build the page and its policy. Style and script are inline, as files need the token."""
    style, script = _read("base.css"), _read("session.js") + _read("sign-in.js")
    page = _read("sign-in.html").format(style=style, script=script)
    return page, content_policy(script=_hash(script), style=_hash(style))


def _read(name: str) -> str:
    return (STATIC / name).read_text(encoding="utf-8")


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
