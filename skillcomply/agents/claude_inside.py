"""Runs beside Claude Code in the sandbox, with no other library: `talk CMD...` and `web`."""

import json
import re
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

CANNED = "[canned]"


def talk(*command: str) -> int:
    """Plays the user. Replies must wait for the agent to stop, or it takes them all at once."""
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


def web() -> int:
    """A hook can only refuse a call. The gateway turns this refusal into the call's result."""
    call = json.load(sys.stdin.buffer)
    is_search = call["tool_name"] == "WebSearch"
    kind, asked = ("search", "query") if is_search else ("fetch", "url")
    fitting = (
        each["result"]
        for each in json.loads(Path(__file__).with_name("web.json").read_bytes())
        if each[kind] is not None and re.search(each[kind], str(call["tool_input"].get(asked)))
    )
    result = next(fitting, "No results." if is_search else "404 Not Found")
    sys.stderr.buffer.write(f"{CANNED}\n{result}".encode())
    return 2


if __name__ == "__main__":
    sys.exit(talk(*sys.argv[2:]) if sys.argv[1] == "talk" else web())
