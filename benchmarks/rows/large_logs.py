"""The peak memory of `grade` on a log of 100 MB, in several formats and shapes.

No two commands or paths are alike, so nothing can be shared between events.
"""

import json
import subprocess
import sys
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path
from typing import Any

from benchmarks.harness import SKILLCOMPLY, Figure

Record = dict[str, Any]

_SIZE, _GOAL_MB = 100_000_000, 500
_EXAM = r"""
steps:
  - {id: edit, required: false, detector: {match: {action: edit, path: "src/**"}}}
  - {id: test, detector: {match: {command: ^pytest, output: passed}, after_last: edit}}
  - {id: no_secret, forbidden: true, detector: {match: {action: edit, content: 'sk-\w+'}}}
"""
_CLAUDE_END = {"type": "result", "subtype": "success", "is_error": False}


def _text(size: int, mark: str = "") -> str:
    return f"{mark} 3 passed\n" + "def test_it(): assert it\n" * (size // 25)


def _claude(n: int, tool: str, arguments: Record, output: str, **fields: str) -> list[Record]:
    use = {"type": "tool_use", "id": f"toolu_{n}", "name": tool, "input": arguments}
    result = {"type": "tool_result", "tool_use_id": f"toolu_{n}", "content": output}
    return [
        {"type": "assistant", "message": {"id": f"msg_{n}", "content": [use]}, **fields},
        {"type": "user", "message": {"content": [result]}, **fields},
    ]


def _short_calls(n: int) -> list[Record]:
    return _claude(n, "Bash", {"command": f"pytest tests/test_{n}.py"}, "1 passed")


def _long_outputs(n: int) -> list[Record]:
    return _claude(n, "Bash", {"command": f"pytest -k {n} | tail"}, _text(1_000_000, "😀"))


def _huge_lines(n: int) -> list[Record]:
    return _claude(n, "Bash", {"command": f"pytest -k {n}"}, _text(48_500_000, "😀"))


def _session(n: int) -> list[Record]:
    fields = {"sessionId": "s", "cwd": "/w", "timestamp": "2026-03-01T12:00:00Z", "uuid": f"u{n}"}
    edit = {"file_path": f"/w/src/m{n}.py", "content": _text(4000, "é")}
    script = {"command": f"cd /w && ruff check src/m{n}.py && pytest -k m{n} 2>&1 | tail -5"}
    return _claude(n, "Write", edit, "ok", **fields) + _claude(
        -n, "Bash", script, _text(300), **fields
    )


def _rollout(n: int) -> list[Record]:
    script = f"cat > src/m{n}.py <<'E'\n{_text(3000)}E\npytest -k {n}"
    call = {
        "type": "function_call",
        "name": "exec_command",
        "arguments": json.dumps({"cmd": script}),
    }
    result = {"type": "function_call_output", "output": f"Exit code: 0\nOutput:\n{_text(500)}"}
    return [{"type": "response_item", "payload": {**p, "call_id": f"c{n}"}} for p in (call, result)]


def _atif(n: int) -> list[Record]:
    arguments = {"command": f"pytest tests/test_{n}.py"}
    call = {"tool_call_id": f"c{n}", "function_name": "bash", "arguments": arguments}
    observation = {"results": [{"source_call_id": f"c{n}", "content": _text(100, "😀")}]}
    step = {"step_id": n, "source": "agent", "message": f"Test {n}."}
    return [{**step, "tool_calls": [call], "observation": observation}]


SHAPES: dict[str, Callable[[int], list[Record]]] = {
    "Claude Code's stream, short calls": _short_calls,
    "Claude Code's stream, outputs of 1 MB with an emoji": _long_outputs,
    "Claude Code's stream, two lines of 50 MB with an emoji": _huge_lines,
    "a session log, edits and chained commands": _session,
    "a Codex rollout, heredocs": _rollout,
    "ATIF on one line, short steps": _atif,
}


def _write(path: Path, shape: Callable[[int], list[Record]]) -> None:
    is_document = shape is _atif
    with path.open("wb") as file:
        file.write(b'{"schema_version": "ATIF-v1.7", "steps": [' if is_document else b"")
        for number in count(1):
            for record in shape(number):
                file.write(json.dumps(record, ensure_ascii=False, separators=(",", ":")).encode())
                file.write(b"," if is_document else b"\n")
            if file.tell() >= _SIZE:
                break
        file.write(b"{}]}" if is_document else json.dumps(_CLAUDE_END).encode())


def _peak_megabytes(exam: Path, log: Path) -> float:
    """From a small process of its own: a child starts with its parent's peak."""
    watch = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=sys.stderr)"
    )
    command = (sys.executable, "-c", watch, *SKILLCOMPLY, "grade", "--exam", exam, log, "--json")
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode or json.loads(done.stdout)["traces"][0]["score"] != 1:
        raise RuntimeError(f"the log was not graded:\n{done.stdout[:2000]}\n{done.stderr[-2000:]}")
    return int(done.stderr.split()[-1]) * (1 if sys.platform == "darwin" else 1024) / 1e6


def measure(scratch: Path, repeats: int) -> Iterator[Figure]:
    """Once each, since memory doesn't vary."""
    exam, log = scratch / "exam.yml", scratch / "log"
    exam.write_text(_EXAM, "utf-8")
    for name, shape in SHAPES.items():
        _write(log, shape)
        peak = _peak_megabytes(exam, log)
        yield Figure(f"Grading 100 MB: {name}", peak, unit="MB", under=_GOAL_MB)
    log.unlink()
