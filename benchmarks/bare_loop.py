"""The least that a harness could do: aiohttp alone, reading each reply and keeping none."""

import asyncio
import json
import sys
from pathlib import Path

import aiohttp
import uvloop


async def main(url: str, prompts: str, width: str) -> None:
    lines = iter(Path(prompts).read_text().splitlines())

    async def ask(client: aiohttp.ClientSession) -> None:
        for line in lines:
            messages = [{"role": role, "content": text} for role, text in json.loads(line).items()]
            body = {"model": "m", "messages": messages, "temperature": 0.7, "top_p": 1.0}
            async with client.post(f"{url}/v1/chat/completions", json=body) as response:
                reply = json.loads(await response.read())
            json.loads(reply["choices"][0]["message"]["content"])

    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as client:
        await asyncio.gather(*(ask(client) for _ in range(int(width))))


if __name__ == "__main__":
    uvloop.run(main(*sys.argv[1:]))
