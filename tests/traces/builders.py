"""Logs of the other formats, written by hand or taken from the real agents."""

import json

from skillcomply.traces.read import read_log, read_trace
from tests.support.samples import ROOT
from tests.support.streams import lines, records

# Written by Claude Code 2.1.358, Codex 0.177.3, Gemini CLI 0.72.0 and opencode 1.19.5 under a
# scripted model. The vendors' own prompts are taken out.
LOGS = ROOT / "tests/data/logs"
SAMPLES = sorted([*LOGS.glob("*/*.jsonl"), *(ROOT / "tests/data/claude").glob("*.jsonl")])


def real(name):
    return read_log(LOGS / f"{name}.jsonl")


def read(*objects):
    return read_trace(lines(*objects).encode())


def calls(trace):
    return [event for event in trace.events if event.kind == "tool"]


def outline(trace):
    states = ("refused" if e.refused else "failed" if e.failed else "" for e in calls(trace))
    return [(e.action, e.input, state) for e, state in zip(calls(trace), states, strict=True)]


def user(text, **fields):
    return {"type": "user", "message": {"content": text}, **fields}


def session(*events, cwd="/workspace", day="2026-03-10", **fields):
    """Claude Code's session log. An event is one of a stream's, or a whole record."""
    common = {"sessionId": "s", "cwd": cwd, "timestamp": f"{day}T12:00:00Z", **fields}
    made = [
        json.loads(json.dumps(record).replace("toolu_0", f"toolu_{number}"))
        for number, event in enumerate(events)
        for record in ([event] if isinstance(event, dict) else records(event))
    ]
    return lines(*(common | each for each in [user("Do it."), *made])).replace("/workspace", cwd)


def item(kind, **fields):
    return {"type": "response_item", "payload": {"type": kind, **fields}}


def codex_call(name, output, **arguments):
    return [
        item("function_call", name=name, arguments=json.dumps(arguments), call_id="c"),
        item("function_call_output", call_id="c", output=output),
    ]


def script(text, *printed, ending="completed"):
    head = f"Script {ending}\nWall time 0.1 seconds\nOutput:\n"
    output = [{"type": "input_text", "text": each} for each in (head, *printed)]
    return [
        item("custom_tool_call", name="exec", input=text, call_id="s"),
        item("custom_tool_call_output", call_id="s", output=output),
    ]


def rollout(*groups):
    start = {"type": "session_meta", "payload": {"id": "t", "cwd": "/workspace"}}
    return read(start, *(record for group in groups for record in group))
