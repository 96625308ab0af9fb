"""Measures the language server: measure.py OATH FILE [EDITS].

FILE becomes a project, is proven once, and is then edited in the server. It needs Linux.
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

Diagnostics = list[dict[str, Any]]


class Editor:
    """A client with one open file."""

    def __init__(self, oath: str, file: Path) -> None:
        pipe = subprocess.PIPE
        self.server = subprocess.Popen([oath, "lsp"], stdin=pipe, stdout=pipe)
        self.document = {"uri": file.as_uri(), "version": 0}
        self.version = 0
        self.send("initialize", {"capabilities": {}}, id=1)
        self.receive()
        self.send("initialized", {})

    def send(self, method: str, params: object, **more: object) -> None:
        assert self.server.stdin
        body = json.dumps(
            {"jsonrpc": "2.0", "method": method, "params": params, **more}
        )
        self.server.stdin.write(f"Content-Length: {len(body)}\r\n\r\n{body}".encode())
        self.server.stdin.flush()

    def receive(self) -> Any:
        assert self.server.stdout
        length = int(self.server.stdout.readline().split()[1])
        self.server.stdout.readline()
        return json.loads(self.server.stdout.read(length))

    def time(
        self, method: str, params: object, is_done: Callable[[Diagnostics], bool]
    ) -> float:
        """The milliseconds until the latest version has diagnostics that pass."""
        started = time.perf_counter()
        self.send(f"textDocument/{method}", params)
        while True:
            news = self.receive().get("params") or {}
            assert "message" not in news, news
            if news.get("version") == self.version and is_done(news["diagnostics"]):
                return 1000 * (time.perf_counter() - started)

    def put(
        self, line: int, text: str, is_done: Callable[[Diagnostics], bool]
    ) -> float:
        """Replaces one line."""
        self.version += 1
        ends = {"start": {"line": line, "character": 0}}
        ends["end"] = {"line": line + 1, "character": 0}
        params = {
            "textDocument": {**self.document, "version": self.version},
            "contentChanges": [{"range": ends, "text": text + "\n"}],
        }
        return self.time("didChange", params, is_done)

    def megabytes(self) -> float:
        pages = Path(f"/proc/{self.server.pid}/statm").read_text().split()[1]
        return int(pages) * os.sysconf("SC_PAGE_SIZE") / 1e6


def has_error(diagnostics: Diagnostics) -> bool:
    return any("no-such-name" in it["message"] for it in diagnostics)


def measure(oath: str, file: Path, edits: int) -> None:
    proved = subprocess.run([oath, "prove", file, "--json"], stdout=subprocess.PIPE)
    count = len(json.loads(proved.stdout)["properties"])
    lines = file.read_text().splitlines()
    editor = Editor(oath, file)

    def is_settled(diagnostics: Diagnostics) -> bool:
        return len(diagnostics) == count

    opening = {"textDocument": {**editor.document, "text": file.read_text()}}
    took = editor.time("didOpen", opening, is_settled)
    print(f"all {count} verdicts after opening: {took:.0f} ms")

    starts = [at for at, line in enumerate(lines) if line.startswith("(defn ")]
    for where, at in [("first", starts[0]), ("last", starts[-1])]:
        wrong = lines[at].replace("[(", "[(unused no-such-name) (", 1)
        times = []
        for _ in range(10):
            times.append(editor.put(at, wrong, has_error))
            editor.put(at, lines[at], is_settled)
        median, most = statistics.median(times), max(times)
        print(f"an error at the {where} function: {median:.0f} ms, at most {most:.0f}")

    # A new name leaves the hash as it was, so its verdicts are replayed.
    text, last = "\n".join(lines[starts[-1] :]), starts[-1]
    name = lines[last].split()[1]
    editor.put(len(lines), text.replace(name, f"{name}-again"), lambda _: True)
    took = editor.put(last, lines[last], lambda it: len(it) > count)
    print(f"a replayed verdict after an edit: {took:.0f} ms")

    for edit in range(edits + 1):
        new = (
            f"(defn f{edit} [] [] Int {edit} (prop p [(n Int)] (<= n (+ n (f{edit})))))"
        )
        editor.put(last, f"{new} {lines[last]}", lambda _: True)
        if edit % max(1, edits // 5) == 0:
            print(f"memory after {edit} edits: {editor.megabytes():.0f} MB")
    editor.send("shutdown", None, id=2)
    editor.send("exit", None)
    editor.server.communicate()


def main() -> None:
    oath, source, *edits = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder:
        oath = os.path.abspath(oath)
        file = Path(shutil.copy(source, Path(folder, "main.oath")))
        os.chdir(folder)
        Path("oath.toml").touch()
        os.environ.update(OATH_STORE="codebase", OATH_CACHE=".cache")
        measure(oath, file, int(edits[0]) if edits else 1000)


if __name__ == "__main__":
    main()
