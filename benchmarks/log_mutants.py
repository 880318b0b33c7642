"""Damaged logs, and what must hold for each. The fuzzer and the property tests share them."""

import json
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from skillcomply.errors import InputError
from skillcomply.traces.formats.atif_writer import trajectory_header, trajectory_steps
from skillcomply.traces.model import Trace
from skillcomply.traces.read import read_trace

_DATA = Path(__file__).resolve().parents[1] / "tests/data"
_ODD_VALUES: list[Any] = [
    None,
    True,
    0,
    -1,
    1e300,
    10**30,
    "",
    " ",
    "\ud83d",
    "\0",
    [],
    {},
    [[]],
    [{}],
]
_OTHERS = """
{"subtype": "init", "data": {"type": "system", "subtype": "init", "cwd": "/w"}}
{"content": [{"id": "a", "name": "Bash", "input": {"command": "ls"}}], "model": "m"}
{"content": [{"tool_use_id": "a", "content": "x"}], "parent_tool_use_id": null}
{"subtype": "success", "is_error": false}

{"timestamp": "2026-03-01", "event": "tool_start", "tool": "Edit", "input": "{\\"path\\": \\"a"}
{"timestamp": "2026-03-01", "event": "tool_complete", "tool": "Edit", "output": "ok"}

{"type": "trial.start", "agent": "codex", "workspace": "/w", "prompt": "Go."}
{"type": "trial.call", "turn": 0, "tool": "exec_command", "arguments": {"cmd": "ls"}, "output": ""}
{"type": "trial.words", "by": "user", "text": "Yes."}
{"type": "trial.end"}
"""


@cache
def samples() -> list[str]:
    """JSON lines, in every format."""
    paths = sorted([*_DATA.glob("logs/*/*.jsonl"), *_DATA.glob("claude/*.jsonl")])
    logs = [path.read_text("utf-8") for path in paths]
    ours = [as_atif(read_trace(log.encode())) for log in logs[:2]]
    foreign = [json.loads(each.replace('"skillcomply"', '"other"')) for each in ours]
    nested = foreign[0] | {"subagent_trajectories": [foreign[1] | {"trajectory_id": "t"}]}
    return [*logs, *ours, *map(json.dumps, [*foreign, nested]), *_OTHERS.strip().split("\n\n")]


def as_atif(trace: Trace) -> str:
    return json.dumps({**trajectory_header(trace), "steps": list(trajectory_steps(trace))})


def mutant(below: Callable[[int], int], text: Callable[[], str]) -> bytes:
    """A sample with some values removed or replaced. `below(n)` chooses from 0 to n - 1."""
    records = [json.loads(line) for line in samples()[below(len(samples()))].splitlines()]
    places = list(_places(records))
    for _ in range(1 + below(12)):
        (holder, key), (donor, other) = (places[below(len(places))] for _ in range(2))
        kind = below(6)
        if kind == 0 and isinstance(holder, dict):
            holder.pop(key, None)
        elif kind == 1 and (isinstance(donor, list) or other in donor):
            holder[key] = json.loads(json.dumps(donor[other]))
        else:
            holder[key] = text() if kind == 2 else _ODD_VALUES[below(len(_ODD_VALUES))]
    return "".join(json.dumps(each) + "\n" for each in records).encode()


def _places(value: Any) -> Iterator[tuple[Any, Any]]:
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from _places(value[key])


def check(data: bytes) -> Trace | None:
    """A clear error; or a trace that has events or says why not, and survives as ATIF."""
    try:
        trace = read_trace(data)
    except InputError as error:
        str(error).encode()
        return None
    assert trace.events or trace.problem
    assert all(event.index == n and event.parts for n, event in enumerate(trace.events))
    again = read_trace(as_atif(trace).encode())
    assert [(e.tool, e.parts, e.output, e.failed) for e in again.events] == [
        (e.tool, e.parts, e.output, e.failed) for e in trace.events
    ]
    assert bool(again.problem) == bool(trace.problem)
    return trace
