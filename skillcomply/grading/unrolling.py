"""Spells out a shell call's `for` loops and wildcards, so that each item is seen by its name."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, islice

from skillcomply.patterns import glob_matches
from skillcomply.traces.model import Event, Part

_LOOP = re.compile(
    r"\bfor (?P<name>\w+) in (?P<words>[^;\n`(]{1,5000})[;\n]\s*do\s"
    r"(?P<body>(?:(?!\bfor \w+ in ).){1,2000}?)[;\n&]\s*done\b",
    re.DOTALL,
)
_WORD = re.compile(r"""(?:'[^']*'|"[^"]*"|[^\s'"])+""")
_WILDCARD = re.compile(r"[\w./-]*[*?][\w./*?-]*")
_RANGE = re.compile(r"\{(\d{1,3})\.\.(\d{1,3})\}")
_MOST_TURNS = 1000

_Mapper = Callable[[tuple[str, ...]], tuple[str, ...]]
Run = tuple[int, Part]  # a part's number, and the part as it ran once


def unrolled(event: Event, files: Sequence[str]) -> list[Run]:
    """In the order of running. A wildcard stands for those of `files` that it matches."""
    runs = list(enumerate(event.parts))
    if event.action != "shell":
        return runs
    loops, result = _loops_around(event), []
    for loop, group in groupby(runs, key=lambda run: loops[run[0]]):
        body = list(group)
        if loop is None:
            result += body
        else:
            for value in islice(_values(loop, files), _MOST_TURNS):
                result += [(number, _with(part, loop["name"], value)) for number, part in body]
    return [(number, _expanded(part, files)) for number, part in result]


def _loops_around(event: Event) -> list[re.Match[str] | None]:
    """For each part. Nothing shows how often a loop with `break` went round, so it is left."""
    script, at, around = event.input, 0, []
    loops = [loop for loop in _LOOP.finditer(script) if not re.search(r"\bbreak\b", loop["body"])]
    for part in event.parts:
        typed = part.spellings[0] if part.spellings else ""
        start = script.find(typed, at) if loops else -1
        place, at = (at, at) if start < 0 else (start, start + len(typed))
        inside = (loop for loop in loops if loop.start("body") <= place <= loop.end("body"))
        around.append(next(inside, None))
    return around


def _values(loop: re.Match[str], files: Sequence[str]) -> Iterator[str]:
    for word in _WORD.findall(loop["words"]) or [""]:
        if numbers := _RANGE.fullmatch(word):
            first, last = sorted(map(int, numbers.groups()))
            yield from map(str, range(first, last + 1))
        else:
            yield from _matching(word, files) if _WILDCARD.fullmatch(word) else [word.strip("'\"")]


def _matching(glob: str, files: Sequence[str]) -> list[str]:
    pattern = re.sub(r"([\\\[\]{},])", r"\\\1", glob)
    return [file for file in files if glob_matches(pattern, file)] or [glob]


def _with(part: Part, name: str, value: str) -> Part:
    variable = re.compile(rf"\$(?:{name}\b|\{{{name}\}})")

    def filled(texts: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(variable.sub(lambda _: value, text) for text in texts)

    def paths(typed: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(map(posixpath.normpath, filled(typed)))

    return _mapped(part, filled, paths)


def _expanded(part: Part, files: Sequence[str]) -> Part:
    typed = part.spellings[0] if part.spellings else ""
    globs = set(filter(_WILDCARD.fullmatch, _WORD.findall(typed))) if "*" in typed else set()
    if not globs:
        return part
    names = {posixpath.basename(glob) for glob in globs}

    def paths(typed: tuple[str, ...]) -> tuple[str, ...]:
        each = (_matching(p, files) if posixpath.basename(p) in names else [p] for p in typed)
        return tuple(path for several in each for path in several)

    def words(found: re.Match[str]) -> str:
        return " ".join(_matching(found[0], files)) if found[0] in globs else found[0]

    return _mapped(part, lambda texts: tuple(_WORD.sub(words, text) for text in texts), paths)


def _mapped(part: Part, spellings: _Mapper, paths: _Mapper) -> Part:
    return replace(
        part,
        spellings=spellings(part.spellings),
        reads=paths(part.reads),
        writes=paths(part.writes),
        paths=paths(part.paths),
    )
