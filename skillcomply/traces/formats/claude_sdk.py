"""Reads the Claude Agent SDK's Python messages, saved with `dataclasses.asdict`.

They are the stream's lines without their `type`, and without the id that groups a turn.
"""

from skillcomply.traces.formats.claude_stream import ClaudeStream
from skillcomply.traces.jsonlines import Record, mapping, mappings

_BLOCKS = {"text": "text", "thinking": "thinking", "input": "tool_use"}


class ClaudeSdkDump(ClaudeStream):
    format = "claude-sdk-dump"

    @staticmethod
    def recognises(record: Record) -> bool:
        is_message = "content" in record and "parent_tool_use_id" in record
        is_system = "subtype" in record and mapping(record.get("data")).get("type") == "system"
        return "type" not in record and (is_message or is_system)

    def take(self, record: Record) -> None:
        if "data" in record:
            super().take(mapping(record["data"]))
        elif "subtype" in record:
            super().take({**record, "type": "result"})
        elif "model" in record:
            blocks = [{"type": _kind(each), **each} for each in mappings(record.get("content"))]
            message = {**record, "id": record.get("message_id"), "content": blocks}
            error = {"is_api_error_message": record.get("error")}
            super().take({**record, **error, "type": "assistant", "message": message})
        else:
            super().take({**record, "type": "user", "message": record})


def _kind(block: Record) -> str:
    return next((kind for key, kind in _BLOCKS.items() if key in block), "unknown")
