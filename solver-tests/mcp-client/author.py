"""Drives `oath serve` through an author's loop with the official MCP client, on stdio and HTTP.

Usage: author.py [OATH]

The server is started as .mcp.json says, unless an executable is given. The client itself checks
each structured result against the tool's output schema.
"""

import asyncio
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any, Literal

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

ROOT = Path(__file__).resolve().parents[2]

TOKEN = "a-token-that-writes"

Mode = Literal["auto", "legacy"]

LISTS = """
(data List [a] (Nil) (Cons a (List a)))
(defn append [a] [(xs (List a)) (ys (List a))] (List a)
  (match xs ((Nil) ys) ((Cons x rest) (Cons x (append rest ys))))
  (prop right-unit [(xs (List Int))] (== (append xs (Nil)) xs)))
"""

REVERSE = """
(defn reverse [a] [(xs (List a))] (List a)
  (match xs ((Nil) (Nil)) ((Cons x rest) {step}))
  (prop flips [(xs (List Int)) (ys (List Int))]
    (== (reverse (append xs ys)) (append (reverse ys) (reverse xs)))))
"""

SHARE = """
(defn share [] [(n Int)] Int (/ 10 (- n 1000))
  (prop small [(n Int)] (<= (share n) 10)))
"""


class Author:
    def __init__(self, client: Client, hears_progress: bool) -> None:
        self.client = client
        self.hears_progress = hears_progress
        self.progress: list[float] = []

    async def hear(
        self, progress: float, total: float | None, message: str | None
    ) -> None:
        self.progress.append(progress)

    async def call(self, tool: str, **arguments: object) -> Any:
        self.progress.clear()
        result = await self.client.call_tool(
            tool, arguments, progress_callback=self.hear
        )
        assert not result.is_error, result.content
        assert self.progress == sorted(set(self.progress)), self.progress
        return result.structured_content

    async def put(self, source: str, **arguments: object) -> Any:
        return (await self.call("put", source=source, **arguments))["definitions"][-1]

    async def write_reverse(self) -> None:
        await self.put(LISTS)
        context = await self.call("context", names=["append"])
        text = "".join(section["text"] for section in context["definitions"])
        assert "right-unit" in text and "match" not in text, text
        seen = context["context_hash"]

        wrong = await self.put(
            REVERSE.format(step="(Cons x (reverse rest))"), context=seen
        )
        assert wrong["status"] == "falsified" and wrong["props"][0]["counterexample"], (
            wrong
        )
        step = "(append (reverse rest) (list x))"
        right = await self.put(REVERSE.format(step=step), context=seen)
        assert (right["status"], right["prev"]) == ("accepted", wrong["hash"]), right

        [proof] = (await self.call("prove", name="reverse"))["properties"]
        assert (proof["verdict"], proof["hash"]) == ("proven", right["hash"]), proof
        assert bool(self.progress) == self.hears_progress, self.progress

        [why] = (await self.call("why", name="reverse.flips"))["properties"]
        assert why["diagnosis"]["kind"] == "proven" and why["statements"], why

        entries = (await self.call("log", name="reverse"))["entries"]
        assert [entry.get("context") for entry in entries].count(seen) == 2, entries

    async def meet_trouble(self) -> None:
        await self.put(SHARE)
        [why] = (await self.call("why", name="share", effort="quick"))["properties"]
        assert (why["verdict"], why["diagnosis"]["kind"]) == (
            "no-verdict",
            "may-raise",
        ), why
        assert why["diagnosis"]["next"], why
        missing = await self.client.call_tool("get", {"name": "missing"})
        assert missing.is_error, missing
        mistyped = await self.client.call_tool("get", {"name": 1})
        assert mistyped.is_error and "bad arguments" in str(mistyped.content), mistyped


@asynccontextmanager
async def over_http(
    server: StdioServerParameters, folder: Path, mode: Mode
) -> AsyncIterator[Client]:
    # Over HTTP, `put` moves only names that exist.
    stubs = folder / "stubs.oath"
    stubs.write_text(f"{LISTS} (defn reverse [] [] Int 0) (defn share [] [] Int 1)")
    put = [server.command, "put", str(stubs)]
    subprocess.run(put, env=server.env, stdout=subprocess.DEVNULL, check=True)
    tokens = folder / "tokens.json"
    tokens.touch(mode=0o600)
    tokens.write_text(json.dumps({TOKEN: {"principal": "author", "write": True}}))
    process = await asyncio.create_subprocess_exec(
        server.command,
        *["serve", "--json", "--http=127.0.0.1:0", f"--tokens={tokens}"],
        env=server.env,
        stdout=asyncio.subprocess.PIPE,
    )
    try:
        assert process.stdout
        url = json.loads(await process.stdout.readline())["url"]
        async with httpx2.AsyncClient(
            headers={"Authorization": f"Bearer {TOKEN}"}, timeout=300, trust_env=False
        ) as http:
            transport = streamable_http_client(f"{url}/mcp", http_client=http)
            async with Client(transport, mode=mode) as client:
                yield client
    finally:
        process.terminate()
        await process.wait()


async def session(transport: str, mode: Mode, protocol: str) -> None:
    config = json.loads((ROOT / ".mcp.json").read_text())["mcpServers"]["oath"]
    command = Path(sys.argv[1]).resolve() if sys.argv[1:] else ROOT / config["command"]
    with tempfile.TemporaryDirectory() as folder:
        env = {"OATH_STORE": f"{folder}/codebase", "OATH_CACHE": f"{folder}/cache"}
        env |= {name: value for name, value in os.environ.items() if name == "OATH_Z3"}
        server = StdioServerParameters(
            command=str(command), args=config["args"], env=env
        )
        async with (
            Client(server, mode=mode, read_timeout_seconds=300)
            if transport == "stdio"
            else over_http(server, Path(folder), mode)
        ) as client:
            assert client.protocol_version == protocol, client.protocol_version
            tools = (await client.list_tools()).tools
            assert tools and all(
                tool.description and tool.output_schema for tool in tools
            )
            author = Author(client, hears_progress=transport == "stdio")
            await author.write_reverse()
            await author.meet_trouble()
            print(f"the author's loop passed over {transport} on protocol {protocol}")


if __name__ == "__main__":
    for transport in ["stdio", "http"]:
        # The newest protocol that both sides know, then the `initialize` handshake.
        asyncio.run(session(transport, "auto", "2026-07-28"))
        asyncio.run(session(transport, "legacy", "2025-11-25"))
