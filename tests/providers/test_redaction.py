"""No spelling of a key survives."""

import base64
import html
import json
import string
from urllib.parse import quote

import pytest
from aiohttp import web
from hypothesis import given
from hypothesis import strategies as st

from polaudit.providers.redaction import without_key

KEY = "sk-lab/Zq81+mT4vXw9Lp27Rd0c=="

SPELLINGS = [
    lambda text: json.dumps(text)[1:-1].replace("/", "\\/").replace("=", "\\u003d"),
    lambda text: "".join(f"\\u{ord(one):04X}" for one in text),
    lambda text: quote(text, safe=""),
    lambda text: html.escape(text).replace("=", "&equals;").replace("/", "&#x2F;"),
    lambda text: "".join(f"&#{ord(one)};" for one in text),
]
keys = st.text(string.ascii_letters + string.digits + "-_+/=.", min_size=8, max_size=60)


@given(keys, st.lists(st.sampled_from(SPELLINGS), max_size=3))
def test_a_key_goes_however_its_escapes_are_nested(key, spellings):
    echo = key
    for spell in spellings:
        echo = spell(echo)
    assert without_key(f"«{echo}» 100%25 \\n", key) == "«[key]» 100%25 \\n"


@pytest.mark.parametrize(
    ("echo", "left"),
    [
        (KEY[:20] + "...", "[key]..."),
        (KEY[7:], "[key]"),
        (KEY.upper(), "[key]"),
        (KEY.replace("+", " "), "[key]"),
        (f"{KEY[:10]}\\n{KEY[10:]}", "[key]"),
        (f"{KEY[:8]}******{KEY[-4:]}", "[key]"),
        (f"sk-...{KEY[-4:]}", "[key]"),
        (base64.b64encode(KEY.encode()).decode().rstrip("="), "[key]"),
    ],
)
def test_a_key_goes_in_part_or_in_another_form(echo, left):
    assert without_key(f"Bad key: {echo}", KEY) == f"Bad key: {left}"


@given(st.text(), st.text())
def test_json_stays_json_and_other_text_stays_as_it_is(before, after):
    assert without_key(json.dumps(before), KEY) == json.dumps(before)
    redacted = without_key(json.dumps(f"{before}«{KEY}»{after}"), KEY)
    assert json.loads(redacted) == f"{before}«[key]»{after}"


def test_a_placeholder_is_no_secret():
    assert without_key("none of them", "none") == "none of them"


async def test_an_echoed_key_reaches_no_part_of_a_completion(lab, ask, monkeypatch):
    monkeypatch.setenv("LAB_KEY", KEY)
    body = json.dumps({"error": {"message": f"Bad key {KEY}"}}).replace("=", "\\u003d")
    done = await ask(
        lambda _: web.Response(status=401, text=body, headers={"helicone-cache": KEY}),
        endpoint={"api_key_env": "LAB_KEY"},
    )
    assert done.error.message == (
        f"the key was not accepted (HTTP 401: Bad key [key]) (at {lab.url}/chat/completions)"
    )
    assert "Zq81" not in repr(done)


@pytest.mark.parametrize(
    "echo",
    [
        *(KEY.encode(code).decode() for code in ("utf-16-le", "utf-16-be", "utf-32-le")),
        json.dumps(KEY.encode("utf-16-le").decode())[1:-1],
        KEY.encode().hex(),
        KEY.encode().hex(" ").upper(),
    ],
)
def test_a_key_in_wide_characters_or_hex_goes(echo):
    left = without_key(f"«{echo}»", KEY)
    assert left.replace("\0", "").replace("\\u0000", "") == "«[key]»"
