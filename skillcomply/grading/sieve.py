"""A quick first look at a trace's parts. Most can't meet a match, and agents repeat themselves."""

from collections.abc import Iterator
from functools import lru_cache

from skillcomply.exam.matches import Match, Matches
from skillcomply.patterns import compile_regex, glob_matches
from skillcomply.traces.model import Event, Position, Trace

_MOST_REMEMBERED = 1 << 15


def candidates(
    trace: Trace, matches: Matches, unroll: bool
) -> Iterator[tuple[Event, list[int] | None]]:
    """Events in order, each with the parts that could meet a match. None: unroll it to see."""
    found: dict[int, list[int]] = {}
    positions = (position for match in matches for position in _could_meet(trace, match))
    for index, number in sorted(set(positions)) if len(matches) > 1 else positions:
        found.setdefault(index, []).append(number)
    loops = {event.index for event in trace.events if _may_unroll(event)} if unroll else set()
    return ((trace.events[i], None if i in loops else found[i]) for i in sorted({*found, *loops}))


def _could_meet(trace: Trace, match: Match) -> list[Position]:
    action, command = match.action, match.command
    glob = match.path if trace.workspace else None
    return [
        (event.index, number)
        for event in trace.events
        for number, part in enumerate(event.parts)
        if (action is None or action in part.actions)
        and (command is None or spellings_with(command, part.spellings))
        and (glob is None or fits_any(glob, part.paths))
    ]


def _may_unroll(event: Event) -> bool:
    return event.action == "shell" and ("*" in (script := event.input) or "for " in script)


@lru_cache(maxsize=_MOST_REMEMBERED)
def spellings_with(pattern: str, spellings: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(filter(compile_regex(pattern).search, spellings))


@lru_cache(maxsize=_MOST_REMEMBERED)
def fits_any(glob: str, paths: tuple[str, ...]) -> bool:
    return any(glob_matches(glob, path) for path in paths)
