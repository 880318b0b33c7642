"""Claude Code's tool calls as events. Both trace formats use its tool names."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from skillcomply.text import whole_characters
from skillcomply.traces.model import Action, Event, Part
from skillcomply.traces.places import Place
from skillcomply.traces.shell.parts import split

_ACTIONS: dict[str, Action] = {
    "Bash": "shell",
    "Read": "read",
    "Write": "edit",
    "Edit": "edit",
    "MultiEdit": "edit",
    "NotebookEdit": "edit",
    "Grep": "search",
    "Glob": "search",
    "WebFetch": "web",
    "WebSearch": "web",
    "Skill": "skill",
    "Agent": "agent",
    "Task": "agent",
}


@dataclass
class Call:
    """A call as it was issued. Its result is filled in when that arrives."""

    tool: str
    arguments: dict[str, Any] = field(default_factory=dict)
    id: str | None = None
    by_subagent: bool = False
    output: str | None = None
    failed: bool | None = None  # None when the trace doesn't say
    refused: bool = False

    def argument(self, *names: str) -> str | None:
        values = (self.arguments.get(name) for name in names)
        return next((whole_characters(each) for each in values if isinstance(each, str)), None)


@dataclass(frozen=True)
class Words:
    text: str
    by_subagent: bool = False
    action: Action = "text"  # or a user's reply


def to_events(items: Iterable[Call | Words], workspace: str | None) -> tuple[Event, ...]:
    events: list[Event] = []
    shell = Place(workspace)
    for index, item in enumerate(items):
        if isinstance(item, Words):
            events.append(_said(index, item))
            continue
        event, after = _called(index, item, shell)
        events.append(event)
        if not item.by_subagent and not item.refused:
            shell = after.for_next_call()
    return tuple(events)


def _said(index: int, words: Words) -> Event:
    text = whole_characters(words.text)
    return Event(
        index=index,
        kind="text",
        action=words.action,
        parts=(Part(actions=frozenset({words.action}), content=text),),
        input=text,
        by_subagent=words.by_subagent,
    )


def _called(index: int, call: Call, place: Place) -> tuple[Event, Place]:
    action = _ACTIONS.get(call.tool, "other")
    output = None if call.output is None else whole_characters(call.output)
    name = None
    if action == "shell":
        shown = call.argument("command") or ""
        succeeded = None if call.failed is None else not call.failed
        parts, place = split(shown, succeeded, output or "", place)
    else:
        parts = (_whole_call(call, action, place),)
        if action in ("skill", "agent"):
            name = (call.argument("skill", "subagent_type", "command") or "").lstrip("/") or None
        subject = name or (
            parts[0].paths[0] if action in ("read", "edit") and parts[0].paths else ""
        )
        shown = subject or _as_json(call)
    event = Event(
        index=index,
        kind="tool",
        action=action,
        parts=parts,
        tool=whole_characters(call.tool),
        name=name,
        input=shown,
        arguments=_as_json(call),
        output=output,
        failed=bool(call.failed) or call.refused,
        refused=call.refused,
        call_id=call.id,
        by_subagent=call.by_subagent,
    )
    return event, place


def _as_json(call: Call) -> str:
    return whole_characters(json.dumps(call.arguments, ensure_ascii=False, separators=(",", ":")))


def _whole_call(call: Call, action: Action, place: Place) -> Part:
    path = call.argument("file_path", "notebook_path", "path")
    paths = (place.path(path),) if path else ()
    content = call.argument("content", "new_string", "new_source", "prompt", "args")
    if isinstance(edits := call.arguments.get("edits"), list):
        pieces = (Call("", edit).argument("new_string") for edit in edits if isinstance(edit, dict))
        content = "\n".join(piece or "" for piece in pieces)
    return Part(
        actions=frozenset({action}),
        reads=paths if action == "read" else (),
        writes=paths if action == "edit" else (),
        paths=paths,
        content=_as_json(call) if action == "other" else content,
        in_doubt=call.output is None,
    )
