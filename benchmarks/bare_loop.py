"""The least that a harness could do: httpx on aiohttp, reading each reply and keeping none."""

import asyncio
import json
import sys
from pathlib import Path

import httpx
import uvloop
from httpx_aiohttp import HttpxAiohttpClient


async def main(url: str, prompts: str, width: str) -> None:
    lines = iter(Path(prompts).read_text().splitlines())

    async def ask(client: httpx.AsyncClient) -> None:
        for line in lines:
            messages = [{"role": role, "content": text} for role, text in json.loads(line).items()]
            body = {"model": "m", "messages": messages, "temperature": 0.7, "top_p": 1.0}
            response = await client.post(f"{url}/v1/chat/completions", json=body)
            json.loads(response.json()["choices"][0]["message"]["content"])

    async with HttpxAiohttpClient(limits=httpx.Limits(max_connections=None), timeout=60) as client:
        await asyncio.gather(*(ask(client) for _ in range(int(width))))


if __name__ == "__main__":
    uvloop.run(main(*sys.argv[1:]))
