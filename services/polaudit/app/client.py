"""The client of a deployment's API."""

import asyncio
import contextlib
import gc
import re
import time
from collections.abc import AsyncIterator
from typing import Any, TypeVar
from urllib.parse import quote

import httpx
from pydantic import TypeAdapter, ValidationError

from polaudit.api.errors import NotFoundError
from polaudit.audit.forecast import Plan
from polaudit.core.endpoints import check_address
from polaudit.core.errors import InputError, UnavailableError
from polaudit.core.reaudits import Finding, Reaudit
from polaudit.core.status import AUDIT_ID, AuditStatus, AuditSummary
from polaudit.core.tls import tls_context
from polaudit.core.tokens import TOKEN_NAME, IssuedToken, Token
from polaudit.runtime.settings import read_settings

T = TypeVar("T")

# How long to retry a deployment that does not answer, in multiples of `backoff_seconds`.
FIRST_CONTACT_BACKOFFS = 6
OUTAGE_BACKOFFS = 600
_JSON = {"Content-Type": "application/json"}


class DeploymentClient:
    """Calls a deployment's API. Every request is safe to repeat, and is retried in an outage."""

    def __init__(self, url: str, client: httpx.AsyncClient, backoff: float) -> None:
        self.url = url
        self._client = client
        self._backoff = backoff
        self._max_backoffs = FIRST_CONTACT_BACKOFFS

    async def plan(self, audit_id: str | None, upload: bytes, *, pilot: bool = False) -> Plan:
        query = {"audit": audit_id or "", "pilot": pilot}
        return await self._request(
            Plan, "POST", "/audits/plans", content=upload, headers=_JSON, params=query
        )

    async def submit(
        self, audit_id: str, upload: bytes, *, pay_again: bool, pilot: bool = False
    ) -> AuditStatus:
        query = {"pay_again": pay_again, "pilot": pilot}
        options = {"content": upload, "headers": _JSON, "params": query}
        return await self._request(AuditStatus, "PUT", _audit_path(audit_id), **options)

    async def summaries(self) -> list[AuditSummary]:
        return await self._request(list[AuditSummary], "GET", "/audits")

    async def status(self, audit_id: str) -> AuditStatus:
        status = await self._request(AuditStatus, "GET", _audit_path(audit_id))
        gc.collect(0)  # httpx's responses are cycles, and those of hours of polling would pile up
        return status

    async def cancel(self, audit_id: str) -> AuditStatus:
        return await self._request(AuditStatus, "POST", f"{_audit_path(audit_id)}/cancel")

    async def delete(self, audit_id: str) -> None:
        with contextlib.suppress(NotFoundError):  # a first try may have lost only its answer
            await self._send("DELETE", _audit_path(audit_id))

    async def tokens(self) -> list[Token]:
        return await self._request(list[Token], "GET", "/tokens")

    async def create_token(self, name: str, can_spend: bool, cap_usd: float | None) -> IssuedToken:
        wanted = {"name": _token_name(name), "can_spend": can_spend, "cap_usd": cap_usd}
        return await self._request(IssuedToken, "POST", "/tokens", json=wanted)

    async def set_cap(self, name: str, cap_usd: float) -> Token:
        path = f"/tokens/{_token_name(name)}"
        return await self._request(Token, "PATCH", path, json={"cap_usd": cap_usd})

    async def revoke_token(self, name: str) -> Token:
        return await self._request(Token, "DELETE", f"/tokens/{_token_name(name)}")

    async def series(self, series: str) -> list[Reaudit]:
        return await self._request(list[Reaudit], "GET", f"/series/{series}")

    async def record(self, series: str, audit_id: str, finding: Finding) -> None:
        await self._send("PUT", f"/series/{series}/{audit_id}", json=finding.model_dump())

    async def files(self, audit_id: str) -> list[str]:
        return await self._request(list[str], "GET", f"{_audit_path(audit_id)}/files")

    async def file(self, audit_id: str, path: str) -> AsyncIterator[bytes]:
        response = await self._send(
            "GET", f"{_audit_path(audit_id)}/files/{quote(path)}", stream=True
        )
        try:
            async for part in response.aiter_bytes():
                yield part
        except httpx.HTTPError as error:
            raise UnavailableError(f"The download of {path} broke off. Run again.") from error
        finally:
            await response.aclose()

    async def _request(self, shape: type[T], method: str, path: str, **options: Any) -> T:
        response = await self._send(method, path, **options)
        try:
            return TypeAdapter(shape).validate_json(response.content)
        except ValidationError:
            raise InputError(
                f"{self.url} does not answer as this version of polaudit does. Check --server."
            ) from None

    async def _send(
        self, method: str, path: str, stream: bool = False, **options: Any
    ) -> httpx.Response:
        request = self._client.build_request(method, f"{self.url}/v1{path}", **options)
        began = time.monotonic()
        while True:
            try:
                response = await self._client.send(request, stream=stream)
                if not response.is_success:
                    await response.aread()
                if response.status_code < 500:
                    self._max_backoffs = OUTAGE_BACKOFFS
                    return self._checked(response)
                cause = _detail(response)
            except httpx.TransportError as error:
                cause = str(error) or type(error).__name__
            if time.monotonic() - began > self._max_backoffs * self._backoff:
                raise UnavailableError(
                    f"{self.url} does not answer ({cause}). Its audits go on without this "
                    "command: check --server, and run it again."
                )
            await asyncio.sleep(self._backoff)

    def _checked(self, response: httpx.Response) -> httpx.Response:
        if not response.is_success:
            error = NotFoundError if response.status_code == 404 else InputError
            raise error(f"{self.url}: {_detail(response)}")
        return response


def _audit_path(audit_id: str) -> str:
    if not re.fullmatch(AUDIT_ID, audit_id):
        raise InputError(f"{audit_id!r} is not an audit's id. `polaudit status` lists them.")
    return f"/audits/{audit_id}"


def _token_name(name: str) -> str:
    if not re.fullmatch(TOKEN_NAME, name):
        raise InputError(
            f"{name!r} cannot name a token. Use up to 64 small letters, digits and . _ @ -, "
            "beginning with a letter or digit."
        )
    return name


def _detail(response: httpx.Response) -> str:
    try:
        return str(response.json()["detail"])
    except (ValueError, KeyError, TypeError):
        return f"HTTP {response.status_code} {response.reason_phrase}"


@contextlib.asynccontextmanager
async def open_deployment(server: str) -> AsyncIterator[DeploymentClient]:
    """Open a client for the deployment at `server`.

    Raises:
        InputError: If the address or POLAUDIT_TOKEN is missing or malformed.
    """
    settings = read_settings()
    try:
        url = check_address(server)
    except ValueError:
        raise InputError("--server: write an address such as http://127.0.0.1:8080.") from None
    token = settings.token.get_secret_value().strip() if settings.token else ""
    if not re.fullmatch(r"[\x21-\x7e]+", token):
        raise InputError("A deployment needs its token. Run: export POLAUDIT_TOKEN=THE_TOKEN")
    headers = {"Authorization": f"Bearer {token}"}
    timeout = httpx.Timeout(300, connect=10)
    async with httpx.AsyncClient(headers=headers, timeout=timeout, verify=tls_context()) as client:
        yield DeploymentClient(url, client, settings.backoff_seconds)
