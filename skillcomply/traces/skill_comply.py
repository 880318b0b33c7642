"""Reads the observation lines of shimo4228/skill-comply."""

import json
import re
from typing import Any

from skillcomply.traces.claude_tools import Call, Words, to_events
from skillcomply.traces.model import Trace

FORMAT = "skill-comply"

_FAILURE = re.compile(r"Exit code [1-9]|<tool_use_error>")
_STRING_FIELD = re.compile(r'"(\w+)"\s*:\s*("(?:[^"\\\n]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*)')


def recognises(record: dict[str, Any]) -> bool:
    return isinstance(record.get("tool"), str) and ("event" in record or "timestamp" in record)


def read(records: list[dict[str, Any]]) -> Trace:
    items: list[Call | Words] = []
    started: list[Call] = []
    for record in filter(recognises, records):
        output = _text(record.get("output"))
        if record["tool"] == "Text":
            items.append(Words(output or _text(record.get("input"))))
            continue
        is_start = record.get("event") == "tool_start"
        call = None if is_start else next((c for c in started if c.tool == record["tool"]), None)
        if call:
            started.remove(call)
        else:
            call = Call(record["tool"], _arguments(record.get("input")))
            items.append(call)
        if is_start:
            started.append(call)
        else:
            # The format has no error flag of its own, so success is never certain.
            call.output = output
            call.failed = True if record.get("is_error") or _FAILURE.match(output) else None
    others = sum(not recognises(record) for record in records)
    warnings = (f"{others} of its lines name no tool and were passed over",) if others else ()
    return Trace(format=FORMAT, events=to_events(items, None), warnings=warnings)


def _text(value: Any) -> str:
    return value if isinstance(value, str) else "" if value is None else json.dumps(value)


def _arguments(value: Any) -> dict[str, Any]:
    text = _text(value)
    try:
        arguments = json.loads(text)
    except (ValueError, RecursionError):
        # Long inputs are cut off in mid-string; the fields before the cut still count.
        fields = _STRING_FIELD.findall(text)
        arguments = {key: json.loads(start + '"', strict=False) for key, start in fields}
    return arguments if isinstance(arguments, dict) and arguments else {"command": text}
