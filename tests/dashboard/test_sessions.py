"""A browser's session: what its cookie and its key each allow."""

import time
from http.cookiejar import CookieJar

from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient

from polaudit.api.http.access import KEY_HEADER, SESSION_SECONDS, RequireToken

TOKEN = "a-token-for-these-tests"


def guarded(token=TOKEN, address="http://127.0.0.1:8001", **options):
    return TestClient(RequireToken(PlainTextResponse("inside"), token), address, **options)


def sign_in(client, token=TOKEN, **headers):
    return client.post("/session", headers={"Authorization": f"Bearer {token}", **headers})


def test_the_cookie_is_guarded_and_is_not_the_token():
    response = sign_in(guarded())
    cookie = response.headers["set-cookie"]
    assert {"HttpOnly", "SameSite=strict"} <= set(cookie.split("; "))
    assert TOKEN not in cookie + response.text
    assert "Secure" not in cookie
    over_tls = sign_in(guarded(), Origin="https://127.0.0.1:8001")
    assert "Secure" in over_tls.headers["set-cookie"]


def test_the_cookie_reads_and_only_its_own_key_changes():
    client = guarded()
    other_key = sign_in(guarded()).json()["key"]
    key = sign_in(client).json()["key"]
    (cookie,) = client.cookies.values()
    assert client.get("/").text == "inside"
    for method in ("POST", "PUT", "DELETE"):
        for given in ("", other_key, cookie, cookie.partition(".")[2]):
            assert client.request(method, "/", headers={KEY_HEADER: given}).is_error
        assert client.request(method, "/", headers={KEY_HEADER: key}).text == "inside"
    assert guarded().post("/", headers={KEY_HEADER: key}).status_code == 401
    assert client.post("/session", headers={KEY_HEADER: key}).status_code == 401


def test_an_altered_or_old_cookie_is_refused(monkeypatch):
    client = guarded()
    sign_in(client)
    ((name, value),) = client.cookies.items()

    def status(cookie):
        headers = {"Cookie": f"{name}={cookie}".encode()}
        return guarded().get("/", headers=headers).status_code

    assert status(value) == 200
    for altered in ("", ".", "é.é", f"9{value}", value[:-1], TOKEN):
        assert status(altered) == 401
    later = time.time() + SESSION_SECONDS + 1
    monkeypatch.setattr(time, "time", lambda: later)
    assert status(value) == 401


def test_servers_on_one_host_keep_their_sessions_apart():
    jar = CookieJar()
    places = [(TOKEN, 8001), (TOKEN, 8002), ("another-token-entirely", 8003)]
    clients = [guarded(token, f"http://127.0.0.1:{port}", cookies=jar) for token, port in places]
    keys = []
    for client, (token, _) in zip(clients, places, strict=True):
        assert client.get("/").status_code == 401
        keys.append(sign_in(client, token).json()["key"])
    for client, key in zip(clients, keys, strict=True):
        assert client.post("/", headers={KEY_HEADER: key}).text == "inside"
    assert guarded("a-new-token-same-port", cookies=jar).get("/").status_code == 401
