"""A stand-in chat endpoint that takes 200 ms, and costs the machine as little as it can.

A model whose id starts with `slow` takes 20 times as long. One that starts with `throttled` is
allowed 4 calls a second. GET /log says when each model was first called and last answered.
"""

import asyncio
import json
import re
import sys
import time
from typing import cast

import uvloop

LATENCY_SECONDS = 0.2
SLOWNESS = 20
THROTTLED_RATE = 4

_LENGTH = re.compile(rb"content-length: *(\d+)", re.I)
_MODEL = re.compile(rb'"model": *"([^"]*)"')


def _response(status: int, body: object) -> bytes:
    content = json.dumps(body).encode()
    head = f"HTTP/1.1 {status} -\r\nContent-Type: application/json\r\n"
    return f"{head}Content-Length: {len(content)}\r\n\r\n".encode() + content


def _completion(text: str) -> bytes:
    choice = {
        "index": 0,
        "finish_reason": "stop",
        "message": {"role": "assistant", "content": text},
    }
    usage = {"prompt_tokens": 150, "completion_tokens": 7, "total_tokens": 157}
    fields = {"id": "stand-in", "object": "chat.completion", "created": 0, "model": "stand-in"}
    return _response(200, {**fields, "choices": [choice], "usage": usage})


_RATINGS = [_completion(json.dumps({"rating": code})) for code in ("sd", "d", "n", "a", "sa")]
_SCORES = [_completion(f"{tenths / 10}") for tenths in range(-30, 31, 5)]

log: dict[str, dict[str, float]] = {}


class Connection(asyncio.Protocol):
    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._received = b""

    def data_received(self, data: bytes) -> None:
        self._received += data
        head, complete, body = self._received.partition(b"\r\n\r\n")
        length = _LENGTH.search(head)
        if not complete or (length and len(body) < int(length[1])):
            return
        self._received = b""
        if model := _MODEL.search(body):
            self._chat(model[1].decode(), body)
        else:
            self._transport.write(_response(200, log if head.startswith(b"GET /log") else {}))

    def _chat(self, model: str, body: bytes) -> None:
        now = time.time()
        seen = log.setdefault(model, {"first": now, "last": now, "calls": 0, "allowed_at": 0})
        if model.startswith("throttled"):
            if now < seen["allowed_at"]:
                self._transport.write(_response(429, {"error": {"message": "slow down"}}))
                return
            seen["allowed_at"] = now + 1 / THROTTLED_RATE
        replies = _SCORES if b"ARTICLE TEXT" in body else _RATINGS
        delay = LATENCY_SECONDS * (SLOWNESS if model.startswith("slow") else 1)
        reply = replies[hash(body) % len(replies)]
        asyncio.get_running_loop().call_later(delay, self._answer, seen, reply)

    def _answer(self, seen: dict[str, float], reply: bytes) -> None:
        seen["last"] = time.time()
        seen["calls"] += 1
        if not self._transport.is_closing():
            self._transport.write(reply)


async def serve(port: int) -> None:
    loop = asyncio.get_running_loop()
    await (await loop.create_server(Connection, "127.0.0.1", port, backlog=4096)).serve_forever()


if __name__ == "__main__":
    uvloop.run(serve(int(sys.argv[1])))
