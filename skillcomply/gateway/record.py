"""What passed through the gateway in one trial."""

import json
import threading
import time
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from skillcomply.llm.endpoint import error_message
from skillcomply.traces.jsonlines import mapping, mappings


@dataclass(eq=False)
class Reply:
    """One answer of the model, streamed or whole."""

    usage: dict[str, Any] = field(default_factory=dict)
    calls: list[str] = field(default_factory=list)
    failure: str | None = "the model's reply was cut off"
    last_heard: float = field(default_factory=time.monotonic)

    def take(self, document: bytes) -> None:
        self.last_heard = time.monotonic()
        with suppress(ValueError):
            self._take(mapping(json.loads(document)))

    def _take(self, event: dict[str, Any]) -> None:
        message = mapping(event.get("message")) or event
        self.usage |= {key: n for key, n in mapping(message.get("usage")).items() if n is not None}
        blocks = [*mappings(message.get("content")), mapping(event.get("content_block"))]
        self.calls += [str(block.get("id")) for block in blocks if block.get("type") == "tool_use"]
        if event.get("type") in ("message", "message_stop"):
            self.failure = None
        elif event.get("type") == "error":
            self.failure = f"the model's reply ended in an error: {error_message(event)}"


class Record:
    def __init__(self, watched: Iterable[str]) -> None:
        self.dollars = 0.0
        self.seen: set[str] = set()  # those of the watched phrases that reached the model
        self.stopped: str | None = None  # a request was turned away because the run had stopped
        self._watched = frozenset(watched)
        self._replies: list[Reply] = []
        self._latest: dict[str, Reply] = {}  # by conversation; subagents have their own
        self._open: list[Reply] = []
        self._changed = threading.Condition()

    def begin(self, conversation: str, text: str) -> Reply:
        reply = Reply()
        with self._changed:
            self.seen |= {phrase for phrase in self._watched - self.seen if phrase in text}
            self._replies.append(reply)
            self._open.append(reply)
            self._latest[conversation] = reply
        return reply

    def end(self, reply: Reply, dollars: float) -> None:
        with self._changed:
            self.dollars += dollars
            self._open.remove(reply)
            self._changed.notify_all()

    def settle(self, seconds: float) -> None:
        """The agent can exit a moment before its last request is billed."""
        with self._changed:
            self._changed.wait_for(lambda: not self._open, seconds)

    @property
    def requests(self) -> int:
        return len(self._replies)

    @property
    def calls(self) -> Counter[str]:
        return Counter(call for reply in self._replies for call in reply.calls)

    @property
    def silent_seconds(self) -> float:
        """How long the agent has been waiting with no word from the model."""
        return max((time.monotonic() - reply.last_heard for reply in self._open), default=0.0)

    @property
    def failure(self) -> str | None:
        """A failure that no retry made good."""
        ended = (r for r in self._latest.values() if r not in self._open)
        return next((reply.failure for reply in ended if reply.failure), None)
