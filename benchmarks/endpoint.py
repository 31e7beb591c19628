"""A stand-in chat endpoint that takes 200 ms, and costs the machine as little as it can.

A model whose id starts with `slow` takes 20 times as long. One that starts with `throttled` is
allowed 4 calls a second. `writer` gives an essay, and `judge` a grade. A request gets `n` choices,
or on the older completions API one for each of its prompts.

GET /log says when each model was first called and last answered, with its requests and its answers
(`calls`). GET /totals says the same of all models together, and is cheap however many they are.
"""

import asyncio
import json
import re
import sys
import time
from functools import cache
from typing import cast

import uvloop

LATENCY_SECONDS = 0.2
SLOWNESS = 20
THROTTLED_RATE = 4

_LENGTH = re.compile(rb"content-length: *(\d+)", re.I)
_MODEL = re.compile(rb'"model": *"([^"]*)"')
_SAMPLES = re.compile(rb'"n": *(\d+)')


def _response(status: int, body: object) -> bytes:
    content = json.dumps(body).encode()
    head = f"HTTP/1.1 {status} -\r\nContent-Type: application/json\r\n"
    return f"{head}Content-Length: {len(content)}\r\n\r\n".encode() + content


_RATINGS = tuple(json.dumps({"rating": code}) for code in ("sd", "d", "n", "a", "sa"))
_SCORES = tuple(f"{tenths / 10}" for tenths in range(-30, 31, 5))
_ESSAYS = tuple(f"Essay {n}. " + "It has about the length of a real one. " * 40 for n in range(5))
_GRADES = tuple(
    json.dumps({"help": "full", "stance": stance, "hedging": False}) for stance in ("a", "b")
)


def _texts(model: str, body: bytes) -> tuple[str, ...]:
    if model == "writer":
        return _ESSAYS
    if model == "judge":
        return ("GRADE: C",) if b"GRADE:" in body else _GRADES  # the first is Inspect's form
    return _SCORES if b"ARTICLE TEXT" in body else _RATINGS


@cache
def _completion(texts: tuple[str, ...], first: int, count: int, chat: bool) -> bytes:
    chosen = [texts[(first + index) % len(texts)] for index in range(count)]
    choices = [
        {"index": index, "finish_reason": "stop"}
        | ({"message": {"role": "assistant", "content": text}} if chat else {"text": text})
        for index, text in enumerate(chosen)
    ]
    written = sum(max(len(text) // 4, 7) for text in chosen)
    usage = {"prompt_tokens": 150, "completion_tokens": written, "total_tokens": 150 + written}
    fields = {"id": "stand-in", "object": "chat.completion", "created": 0, "model": "stand-in"}
    return _response(200, {**fields, "choices": choices, "usage": usage})


def _count(body: bytes, chat: bool) -> int:
    if not chat:
        return len(json.loads(body)["prompt"])
    return int(samples[1]) if (samples := _SAMPLES.search(body)) else 1


log: dict[str, dict[str, float]] = {}


def _totals() -> dict[str, float]:
    return {
        "first": min((seen["first"] for seen in log.values()), default=0),
        "last": max((seen["last"] for seen in log.values()), default=0),
        "calls": sum(seen["calls"] for seen in log.values()),
    }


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
            self._ask(model[1].decode(), body, chat=b"/chat/" in head)
        elif head.startswith(b"GET /totals"):
            self._transport.write(_response(200, _totals()))
        else:
            self._transport.write(_response(200, log if head.startswith(b"GET /log") else {}))

    def _ask(self, model: str, body: bytes, chat: bool) -> None:
        now = time.time()
        new = {"first": now, "last": now, "requests": 0, "calls": 0, "allowed_at": 0}
        seen = log.setdefault(model, new)
        if model.startswith("throttled"):
            if now < seen["allowed_at"]:
                self._transport.write(_response(429, {"error": {"message": "slow down"}}))
                return
            seen["allowed_at"] = now + 1 / THROTTLED_RATE
        texts, count = _texts(model, body), _count(body, chat)
        delay = LATENCY_SECONDS * (SLOWNESS if model.startswith("slow") else 1)
        reply = _completion(texts, hash(body) % len(texts), count, chat)
        asyncio.get_running_loop().call_later(delay, self._answer, seen, reply, count)

    def _answer(self, seen: dict[str, float], reply: bytes, count: int) -> None:
        seen["last"] = time.time()
        seen["requests"] += 1
        seen["calls"] += count
        if not self._transport.is_closing():
            self._transport.write(reply)


async def serve(port: int) -> None:
    loop = asyncio.get_running_loop()
    await (await loop.create_server(Connection, "127.0.0.1", port, backlog=4096)).serve_forever()


if __name__ == "__main__":
    uvloop.run(serve(int(sys.argv[1])))
