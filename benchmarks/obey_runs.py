"""The runs that the package obey-cli 0.1.1 ships, read where it is installed."""

import gzip
import json
import posixpath
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.harness import Unavailable, run

Record = dict[str, Any]

EXAM = Path(__file__).with_name("obey_exam.yml")
WORKSPACE = "/srv/obey/work"
VERSION = "0.1.1"

_ARGUMENTS = {
    "shell": {"command": "command"},
    "read": {"file_path": "path"},
    "write": {"file_path": "path", "content": "content"},
    "edit": {"file_path": "path", "old_string": "old", "new_string": "new"},
}


def program() -> Path:
    found = shutil.which("obey")
    if not found or VERSION not in run(found, "--version"):
        raise Unavailable(f"put obey on PATH: pipx install obey-cli=={VERSION}")
    return Path(found)


def in_its_python(code: str) -> str:
    return run(program().resolve().with_name("python"), "-c", code)


def runs() -> list[Record]:
    package = Path(in_its_python("import obey_cli; print(obey_cli.__file__)").strip()).parent
    files = sorted((package / "_data/demo/runs").glob("*.jsonl.gz"))
    return [
        json.loads(line) for f in files for line in gzip.decompress(f.read_bytes()).splitlines()
    ]


def write_streams(records: list[Record], folder: Path) -> None:
    """Its records are its own digest of Claude Code's streams. This undoes that, calls only."""
    folder.mkdir(parents=True, exist_ok=True)
    for record in records:
        lines = "".join(json.dumps(each) + "\n" for each in _stream(record))
        (folder / f"{record['run_id']}.jsonl").write_text(lines, "utf-8")


def _stream(record: Record) -> Iterator[Record]:
    yield {"type": "system", "subtype": "init", "cwd": WORKSPACE}
    for event in record["events"]:
        kind, id = event["type"], f"toolu_{event['seq']}"
        if kind == "message":
            yield _line("assistant", {"type": "text", "text": event["text"]})
        elif kind in _ARGUMENTS:
            arguments = {ours: event[theirs] for ours, theirs in _ARGUMENTS[kind].items()}
            if "file_path" in arguments:
                arguments["file_path"] = posixpath.join(WORKSPACE, arguments["file_path"])
            use = {"type": "tool_use", "id": id, "name": event["tool"], "input": arguments}
            yield _line("assistant", use)
            failed = bool(event.get("exit_code") or event.get("denied"))
            result = {"tool_use_id": id, "content": event.get("output", ""), "is_error": failed}
            notes = [{"id": id, "refused_by": "hook"}] if event.get("denied") else []
            yield _line("user", {"type": "tool_result", **result}) | {"tool_result_meta": notes}
    yield {"type": "result", "subtype": "success", "is_error": False}


def _line(speaker: str, block: Record) -> Record:
    return {"type": speaker, "message": {"content": [block]}}
