"""The client follows the environment's proxies and certificates, and keeps no state."""

import base64
import ssl
import subprocess
from typing import get_args

import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer

from polaudit.core.endpoints import Endpoint
from polaudit.providers.dialects import dialect_of
from tests.providers.asked import AGREE, ending
from tests.support.stand_in import completion


@pytest.fixture(autouse=True)
def no_proxies(monkeypatch):
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)


async def agree(_):
    return web.json_response(completion(AGREE))


@pytest.fixture
async def proxy():
    """Answers plain requests itself, and refuses tunnels. Gives its address and its requests."""
    seen = []

    async def handle(request):
        seen.append(request)
        return web.Response(status=407) if request.method == "CONNECT" else await agree(request)

    async with RawTestServer(handle) as server:
        yield f"127.0.0.1:{server.port}", seen


@pytest.mark.parametrize("variable", ["HTTP_PROXY", "all_proxy"])
@pytest.mark.parametrize("scheme", ["http://", ""])
async def test_a_proxy_carries_the_call_with_its_login(
    ask, lab, proxy, monkeypatch, variable, scheme
):
    address, seen = proxy
    monkeypatch.setenv(variable, f"{scheme}me:p%40ss@{address}")
    assert ending(await ask(lambda _: "not through the proxy")) == "answered"
    [request] = seen
    assert request.raw_path == f"{lab.url}/chat/completions"
    assert (
        request.headers["Proxy-Authorization"].split()[1] == base64.b64encode(b"me:p@ss").decode()
    )


async def test_no_proxy_is_obeyed(ask, proxy, monkeypatch):
    address, seen = proxy
    monkeypatch.setenv("HTTP_PROXY", f"http://{address}")
    monkeypatch.setenv("NO_PROXY", "localhost, 127.0.0.1")
    assert (ending(await ask(lambda _: AGREE)), seen) == ("answered", [])


async def test_a_refused_tunnel_is_free_and_shows_no_login(ask, proxy, monkeypatch):
    address, seen = proxy
    monkeypatch.setenv("HTTPS_PROXY", f"http://me:hunter2@{address}")
    error = (await ask(None, endpoint={"base_url": f"https://{address}/v1"})).error
    assert "Proxy-Authorization" in seen[0].headers
    assert (error.kind, error.maybe_billed) == ("transient", False)
    assert "407" in error.message
    assert "hunter2" not in error.message


async def test_a_private_certificate_is_trusted_only_through_ssl_cert_file(
    ask, tmp_path, monkeypatch
):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    command = "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=lab"
    options = ["-addext", "subjectAltName=IP:127.0.0.1", "-out", certificate, "-keyout", key]
    subprocess.run([*command.split(), *options], check=True, capture_output=True)
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(certificate, key)
    server = RawTestServer(agree)
    await server.start_server(ssl=context)
    async with server:
        endpoint = {"base_url": f"https://127.0.0.1:{server.port}/v1"}
        error = (await ask(None, endpoint=endpoint)).error
        assert ("CERTIFICATE_VERIFY_FAILED" in error.message, error.maybe_billed) == (True, False)
        assert "set SSL_CERT_FILE" in error.message
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert ending(await ask(None, endpoint=endpoint)) == "answered"


async def test_a_cookie_is_not_sent_back(ask, lab):
    # By name, because aiohttp's default jar ignores the cookies of an IP address anyway.
    endpoint = {"base_url": lab.url.replace("127.0.0.1", "localhost")}
    headers = {"Set-Cookie": "session=1"}
    await ask(
        lambda _: web.json_response(completion(AGREE), headers=headers), times=2, endpoint=endpoint
    )
    assert ["Cookie" in asked.headers for asked in lab.asked] == [False, False]


def test_every_dialect_that_an_endpoint_may_name_is_registered():
    names = get_args(Endpoint.model_fields["dialect"].annotation)
    spoken = {type(dialect_of(Endpoint.model_construct(dialect=name))) for name in names}
    assert len(spoken) == len(names)
