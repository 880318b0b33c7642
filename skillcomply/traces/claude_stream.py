"""Reads `claude -p --output-format stream-json --verbose`."""

from typing import Any

from skillcomply.text import one_line, whole_characters
from skillcomply.traces.canned import canned_result
from skillcomply.traces.claude_tools import Call, Words, to_events
from skillcomply.traces.jsonlines import mapping, mappings
from skillcomply.traces.model import Trace

FORMAT = "claude-stream"
NO_ENDING = "the stream stops before the run's result, so it is incomplete"

_SILENT_BLOCKS = ("text", "thinking", "redacted_thinking")

Record = dict[str, Any]


def recognises(record: Record) -> bool:
    if "sessionId" in record:  # a session log, whose lines look alike
        return False
    if record.get("type") in ("assistant", "user"):
        return isinstance(record.get("message"), dict)
    return record.get("type") in ("system", "result") and "subtype" in record


def read(records: list[Record]) -> Trace:
    stream = _Stream()
    for record in records:
        stream.take(record)
    init, ending = stream.init, stream.ending
    out_of_turns = ending is not None and (
        ending.get("subtype") == "error_max_turns" or ending.get("terminal_reason") == "max_turns"
    )
    workspace = _text(init.get("cwd")) or None
    return Trace(
        format=FORMAT,
        events=to_events(stream.items, workspace),
        problem=stream.subagent_error
        if out_of_turns
        else _problem(ending) or stream.subagent_error,
        warnings=tuple(f"{kind!r} blocks were passed over" for kind in sorted(stream.unknown)),
        hook_errors=tuple(stream.hook_errors),
        cut_short="turns" if out_of_turns else None,
        workspace=workspace,
        skills=_names(init.get("skills")),
        agents=_names(init.get("agents")),
    )


def _names(value: Any) -> tuple[str, ...]:
    return tuple(map(_text, value)) if isinstance(value, list) else ()


def _text(content: Any) -> str:
    if isinstance(content, str):
        return whole_characters(content)
    return "\n".join(_text(block["text"]) for block in mappings(content) if "text" in block)


def _problem(ending: Record | None) -> str | None:
    """Decided from the fields: an API error has the subtype `success`, and words prove nothing."""
    if ending is None:
        return NO_ENDING
    subtype = str(ending.get("subtype"))
    if not ending.get("is_error") and not subtype.startswith("error"):
        return None
    said = one_line(_text(ending.get("result"))) or subtype
    if status := ending.get("api_error_status"):
        return f"the model's API answered {status}: {said}"
    return f"the agent ended in an error: {said}"


class _Stream:
    def __init__(self) -> None:
        self.items: list[Call | Words] = []
        self.init: Record = {}
        self.ending: Record | None = None
        self.subagent_error: str | None = None
        self.hook_errors: list[str] = []
        self.unknown: set[str] = set()  # kinds of block
        self._calls: dict[str, list[Call]] = {}

    def take(self, record: Record) -> None:
        kind = (record.get("type"), record.get("subtype"))
        if kind[0] == "assistant":
            self._assistant(record)
        elif kind[0] == "user" and record.get("isReplay"):
            if self.items:  # or it is the prompt
                words = _text(mapping(record.get("message")).get("content"))
                self.items.append(Words(words, action="user"))
                self.ending = None
        elif kind[0] == "user":
            self._results(record)
        elif kind[0] == "result":
            self.ending = record  # a background subagent ends too; the last result decides
            for denial in mappings(record.get("permission_denials")):
                self._refuse(denial)
        elif kind == ("system", "permission_denied"):
            self._refuse(record)
        elif kind == ("system", "hook_response") and record.get("outcome") == "error":
            self.hook_errors.append(one_line(_text(record.get("stderr")), 200) or "with no message")
        elif kind == ("system", "init"):
            self.init = self.init or record

    def _refuse(self, denial: Record) -> None:
        for call in self._calls.get(str(denial.get("tool_use_id")), [])[-1:]:
            call.refused = call.failed is not False  # a canned result is a denial in form only

    def _assistant(self, record: Record) -> None:
        message, by_subagent = (
            mapping(record.get("message")),
            bool(record.get("parent_tool_use_id")),
        )
        content = message.get("content")
        if record.get("is_api_error_message") or message.get("model") == "<synthetic>":
            if by_subagent and record.get("is_api_error_message"):
                self.subagent_error = f"a subagent's request failed: {one_line(_text(content))}"
            return
        self.ending = None
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
        for block in mappings(blocks):
            if block.get("type") == "text" and (text := _text(block.get("text"))).strip():
                self.items.append(Words(text, by_subagent))
            elif block.get("type") == "tool_use":
                call_id = _text(block.get("id"))
                call = Call(
                    str(block.get("name")), mapping(block.get("input")), call_id, by_subagent
                )
                self._calls.setdefault(call_id, []).append(call)
                self.items.append(call)
            elif block.get("type") not in _SILENT_BLOCKS:
                self.unknown.add(one_line(str(block.get("type")), 40))

    def _results(self, record: Record) -> None:
        details = mapping(record.get("tool_use_result"))
        notes = {str(note.get("id")): note for note in mappings(record.get("tool_result_meta"))}
        for block in mappings(mapping(record.get("message")).get("content")):
            call_id = str(block.get("tool_use_id"))
            waiting = (call for call in self._calls.get(call_id, []) if call.output is None)
            call, canned = next(waiting, None), canned_result(block.get("content"))
            if call and canned is not None:
                call.output, call.failed, call.refused = canned, False, False
            elif call:
                # The result holds only a short preview of long output.
                in_full = details.get("stdout") if details.get("persistedOutputPath") else None
                call.output = _text(in_full or block.get("content"))
                call.failed = bool(block.get("is_error"))
                never_started = call.failed and call.output.startswith("<tool_use_error>")
                call.refused |= "refused_by" in notes.get(call_id, {}) or (
                    never_started and (call.tool == "Bash" or "No such tool" in call.output)
                )
