"""Puts what subagents did, which is logged apart, in its place among the main agent's calls."""

from collections import deque
from collections.abc import Iterable, Sequence
from math import inf
from typing import NamedTuple

from skillcomply.traces.calls import Call, Words
from skillcomply.traces.times import moment

_SHORTEST_UNIQUE_ID = 16  # some models count their calls: Bash_0, Bash_1

Item = Call | Words


class Branch(NamedTuple):
    items: Sequence[Item]
    started_by: Item | None


def interleave(main: Sequence[Item], branches: Sequence[Branch]) -> deque[Item]:
    """By the clock. Where that can't tell, a subagent's work follows the call that started it."""
    places = {id(item): (time, n) for n, (item, time) in enumerate(_timed(main, -inf))}
    placed = [(*places[id(item)], 0, item) for item in main]
    inherited = {item.id for item in main if isinstance(item, Call)}
    for number, (items, starter) in enumerate(branches, 1):
        start, index = places.get(id(starter), (-inf, len(main)))
        if starter is None and not any(item.timestamp for item in items):
            start = inf
        for item, time in _timed(items, start):
            if not _is_its_own(item, inherited):
                continue
            item.by_subagent = True
            item.parent = item.parent or (starter.id if isinstance(starter, Call) else None)
            item.turn = None if item.turn is None else hash((number, item.turn))
            placed.append((time, index if time == start else len(main), number, item))
    placed.sort(key=lambda each: each[:3])
    turns: dict[int, int] = {}
    for *_, item in placed:
        item.turn = None if item.turn is None else turns.setdefault(item.turn, len(turns))
    return deque(item for *_, item in placed)


def _timed(items: Iterable[Item], time: float) -> Iterable[tuple[Item, float]]:
    """The time never goes back, so each log keeps its own order."""
    for item in items:
        found = moment(item.timestamp)
        time = max(time, found.timestamp()) if found else time
        yield item, time


def _is_its_own(item: Item, inherited: set[str | None]) -> bool:
    """A subagent hears from no user, and a forked one's log begins with its parent's history."""
    if isinstance(item, Words):
        return item.action != "user"
    return len(item.id or "") < _SHORTEST_UNIQUE_ID or item.id not in inherited
