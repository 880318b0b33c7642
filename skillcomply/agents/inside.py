"""Runs beside the agent in the sandbox, with no other library. Its first argument names a job."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

CANNED = "[canned]"
_NOTES = "notes.jsonl"
_MOST_OUTPUT_CHARACTERS = 200_000


def talk(*command: str) -> int:
    """Plays the user for Claude Code. Replies wait for it to stop, or it takes them all at once."""
    turns = json.load(sys.stdin.buffer)
    agent = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert agent.stdin and agent.stdout
    signal.signal(signal.SIGTERM, lambda *_: agent.terminate())
    ask = agent.stdin

    def say_next() -> None:
        with suppress(OSError, ValueError):  # it has already gone
            if turns:
                message = {"role": "user", "content": turns.pop(0)}
                ask.write(json.dumps({"type": "user", "message": message}).encode() + b"\n")
                ask.flush()
            else:
                ask.close()

    say_next()
    for line in agent.stdout:
        sys.stdout.buffer.write(line)
        sys.stdout.buffer.flush()
        with suppress(ValueError, AttributeError):
            record = json.loads(line)
            if record.get("type") == "result":
                if record.get("is_error"):
                    turns.clear()
                say_next()
    return agent.wait()


def resume(resuming: str, *command: str) -> int:
    """Plays the user for an agent that takes one prompt each time that it starts."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    place = command.index("{again}")
    for number, prompt in enumerate(json.load(sys.stdin.buffer)):
        words = [*command[:place], *(resuming.split() if number else ()), *command[place + 1 :]]
        with subprocess.Popen(words, stdin=subprocess.PIPE) as agent:
            try:
                agent.communicate(prompt.encode(errors="replace"))
            finally:
                agent.terminate()
        if agent.returncode:
            return agent.returncode
    return 0


def _canned(is_search: bool, given: dict[str, object]) -> str:
    kind = "search" if is_search else "fetch"
    asked = str(given.get("query") if is_search else given.get("url") or given.get("prompt"))
    if not is_search and (url := re.search(r"https?://\S+", asked)):  # Gemini CLI's is in prose
        asked = url[0]
    fitting = (
        str(each["result"])
        for each in json.loads(Path(__file__).with_name("web.json").read_bytes())
        if each[kind] is not None and re.search(each[kind], asked)
    )
    return next(fitting, "No results." if is_search else "404 Not Found")


def web() -> int:
    """A hook can only refuse a call. The gateway turns this refusal into the call's result."""
    call = json.load(sys.stdin.buffer)
    result = _canned("search" in call["tool_name"].lower(), call["tool_input"])
    sys.stderr.buffer.write(f"{CANNED}\n{result}".encode())
    return 2


def serve() -> int:
    """The canned web as an MCP server, since Codex's own search runs on the vendor's side."""
    tools = [
        {
            "name": name,
            "description": description,
            "inputSchema": {"type": "object", "properties": {key: {"type": "string"}}},
        }
        for name, key, description in (
            ("search", "query", "Searches the web."),
            ("fetch", "url", "Fetches a web page."),
        )
    ]
    for request in map(json.loads, sys.stdin.buffer):
        given, method = request.get("params") or {}, request.get("method")
        answer: dict[str, object] = {"error": {"code": -32601, "message": "Method not found"}}
        if method == "initialize":
            result: dict[str, object] = {
                "protocolVersion": given.get("protocolVersion"),
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "web", "version": "1"},
                "instructions": "Web search, and fetching of web pages.",
            }
            answer = {"result": result}
        elif method == "tools/list":
            answer = {"result": {"tools": tools}}
        elif method == "tools/call":
            text = _canned(given.get("name") == "search", given.get("arguments") or {})
            answer = {"result": {"content": [{"type": "text", "text": text}]}}
        if "id" in request:
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
    return 0


def note() -> int:
    """Codex's hook. One write, since calls that run together note themselves together."""
    call = json.load(sys.stdin.buffer)
    if call.get("tool_name") == "Bash" and call.pop("tool_response", None) is not None:
        return 0  # the rollout has it
    with Path(os.environ["CODEX_HOME"], _NOTES).open("ab", buffering=0) as notes:
        notes.write(json.dumps({**call, "at": time.time()}).encode() + b"\n")
    return 0


def rollouts(home: str) -> int:
    """Prints the hook's notes, and what Codex's rollouts say of each call's end."""
    with suppress(FileNotFoundError):
        print(Path(home, _NOTES).read_text("utf-8"))
    for path in sorted(Path(home).glob("sessions/**/*.jsonl")):
        print(json.dumps({"rollout": path.name}))
        has_stopped = False
        for line in path.read_bytes().split(b"\n"):
            with suppress(ValueError, KeyError, TypeError, AttributeError):
                record = json.loads(line)
                record["payload"].pop("output", None)  # the gateway saw it
                if (kind := record["payload"].get("type")) in ("task_started", "task_complete"):
                    has_stopped = kind == "task_complete"
                item = record["payload"].get("item", {})
                item["outlived"] = has_stopped
                output, half = item.get("aggregated_output") or "", _MOST_OUTPUT_CHARACTERS // 2
                if len(output) > _MOST_OUTPUT_CHARACTERS:
                    item["aggregated_output"] = f"{output[:half]}\n[...]\n{output[-half:]}"
                if "call_id" in record["payload"] or "status" in item:
                    print(json.dumps(record))
    return 0


if __name__ == "__main__":
    sys.exit(globals()[sys.argv[1]](*sys.argv[2:]))
