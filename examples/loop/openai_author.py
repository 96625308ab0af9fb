#!/usr/bin/env python3
"""An author for `oath loop` that asks a model behind an OpenAI-compatible endpoint.

    export OPENAI_BASE_URL=... OPENAI_MODEL=... OPENAI_API_KEY=...
    oath loop sort --with 'python3 openai_author.py'

The task holds your source code, so there is no default endpoint. The key may be left out.
"""

import json
import os
import re
import sys
import urllib.error
import urllib.request


def setting(name: str) -> str:
    return os.environ.get(name) or sys.exit(f"set {name}; it has no default")


def ask(instructions: str, task: str) -> str:
    url, model = setting("OPENAI_BASE_URL"), setting("OPENAI_MODEL")
    messages = [
        {"role": "system", "content": instructions},
        {"role": "user", "content": task},
    ]
    request = urllib.request.Request(
        url.rstrip("/") + "/chat/completions",
        json.dumps({"model": model, "messages": messages}).encode(),
        {"Content-Type": "application/json"},
    )
    if key := os.environ.get("OPENAI_API_KEY"):
        # A redirect must not take the key to another host.
        request.add_unredirected_header("Authorization", f"Bearer {key}")
    with urllib.request.urlopen(request) as response:
        choice = json.load(response)["choices"][0]
    if choice.get("finish_reason") == "length":
        sys.exit("the model's answer was cut short at its limit on tokens")
    return str(choice["message"]["content"] or "")


def source_in(answer: str) -> str:
    """Models often put their source in Markdown fences, with prose around them."""
    answer = answer.rpartition("</think>")[2]
    fenced = re.findall(r"^```[^\n]*\n(.*?)^```", answer, re.M | re.S)
    return "\n".join(fenced) or answer


def main() -> None:
    task = json.load(sys.stdin.buffer)
    if task["format"] != "oath-task/1":
        sys.exit(f"this adapter reads oath-task/1, not {task['format']}")
    try:
        answer = ask(task.pop("instructions"), json.dumps(task, ensure_ascii=False))
    except urllib.error.HTTPError as error:
        reason = error.read(500).decode(errors="replace")
        sys.exit(f"the endpoint answered {error.code}: {reason}")
    except (OSError, ValueError, LookupError, TypeError) as error:
        sys.exit(f"the endpoint gave no answer: {error!r}")
    sys.stdout.buffer.write(source_in(answer).encode())


if __name__ == "__main__":
    main()
