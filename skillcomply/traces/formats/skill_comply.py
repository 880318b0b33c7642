"""Reads the observation lines of shimo4228/skill-comply."""

import json
import re
from collections import defaultdict, deque
from typing import Any

from skillcomply.traces.calls import Call, arguments_in
from skillcomply.traces.jsonlines import Record
from skillcomply.traces.model import Trace
from skillcomply.traces.reader import Reader

_FAILURE = re.compile(r"Exit code [1-9]|<tool_use_error>")


class SkillComply(Reader):
    format = "skill-comply"
    agent = "claude-code"

    def __init__(self) -> None:
        super().__init__()
        self._started: dict[str, deque[Call]] = defaultdict(deque)

    @staticmethod
    def recognises(record: Record) -> bool:
        return isinstance(record.get("tool"), str) and ("event" in record or "timestamp" in record)

    def take(self, record: Record) -> None:
        if not self.recognises(record):
            self.unknown_lines += 1
            return
        tool, output = record["tool"], _text(record.get("output"))
        self.timestamp = record.get("timestamp") or self.timestamp
        if tool == "Text":
            self.say(output or _text(record.get("input")))
            return
        is_start = record.get("event") == "tool_start"
        if not is_start and self._started.get(tool):
            call = self._started[tool].popleft()
        else:
            call = Call.of(tool, arguments_in(record.get("input") or "", "command"))
            self.add(call, awaited=False)
        if is_start:
            self._started[tool].append(call)
        else:
            # The format has no error flag of its own, so success is never certain.
            call.end(output, True if record.get("is_error") or _FAILURE.match(output) else None)

    def finish(self) -> Trace:
        if others := self.unknown_lines:
            self.warnings.append(f"{others} of its lines name no tool and were passed over")
        return super().finish()


def _text(value: Any) -> str:
    return value if isinstance(value, str) else "" if value is None else json.dumps(value)
