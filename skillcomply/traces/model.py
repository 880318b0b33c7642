"""The event model."""

from typing import Literal

from skillcomply.frozen import Frozen

Action = Literal[
    "read", "edit", "shell", "search", "web", "skill", "agent", "text", "user", "other"
]
Limit = Literal["turns", "time"]


class Part(Frozen):
    """The unit of order: a whole event, or one simple command of a shell event."""

    actions: frozenset[Action]
    command: str | None = None
    spellings: tuple[str, ...] = ()  # of the command, for regexes
    reads: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()  # every path touched, those above included
    content: str | None = None  # written or said
    ran: bool = True
    in_doubt: bool = False  # the output does not settle `ran`


class Event(Frozen):
    index: int
    kind: Literal["tool", "text"]
    action: Action
    parts: tuple[Part, ...]
    tool: str | None = None
    name: str | None = None  # the skill or subagent invoked
    input: str = ""  # the call or the words, for a reader
    arguments: str = ""  # a call's, as compact JSON
    output: str | None = None  # None when no result arrived
    failed: bool = False
    refused: bool = False
    call_id: str | None = None
    by_subagent: bool = False


class Trace(Frozen):
    format: str
    events: tuple[Event, ...] = ()
    problem: str | None = None  # why it must not be graded
    warnings: tuple[str, ...] = ()
    hook_errors: tuple[str, ...] = ()
    cut_short: Limit | None = None
    workspace: str | None = None
    skills: tuple[str, ...] = ()  # on offer, as the agent announced them
    agents: tuple[str, ...] = ()


Position = tuple[int, int]  # an event, and a part of it
