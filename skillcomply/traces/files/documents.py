"""JSON that is not one record a line: a list of records, indented records, or a trajectory."""

import re
from collections.abc import Iterator

from skillcomply.errors import InputError
from skillcomply.traces import limits
from skillcomply.traces.jsonlines import STRING, Record, parse

_START = re.compile(
    rb'\s*+(\[\s*+\{|\{[ \t]*+[\r\n]|\{\s*+"(schema_version|trajectory_id|agent|steps|notes|extra'
    rb'|final_metrics|session_id"\s*:[^,]*,\s*"(schema_version|trajectory_id|agent|steps))")'
)
_LONG_LISTS = ("steps", "subagent_trajectories")
_SPACE = re.compile(rb"(?:[\s\x1a]++|\xef\xbb\xbf)*+")
_SCALAR = re.compile(rb"(?s)" + STRING + rb"|[^\s,\]}]*+")
_UP_TO_A_BRACKET = re.compile(rb'(?s)(?:[^"\[\]{}]++|' + STRING + rb")*+(?:([\[{])|([\]}])|)")


class BrokenDocumentError(InputError):
    pass


def is_document(head: bytes) -> bool:
    return bool(_START.match(head))


def end_of_value(data: bytes, start: int) -> int | None:
    """None if it goes on past the end of `data`."""
    if data[start : start + 1] not in (b"[", b"{"):
        scalar = _SCALAR.match(data, start)
        # The last byte may be the first of an escape.
        return scalar.end() if scalar and scalar.end() + data.endswith(b"\\") < len(data) else None
    depth = 0
    for number, found in enumerate(_UP_TO_A_BRACKET.finditer(data, start)):
        if not found.lastindex:
            break
        if not (depth := depth + (1 if found.lastindex == 1 else -1)):
            return found.end()
        limits.check_depth(depth)
        limits.check_values(number // 2)
    return None


class Document:
    """A trajectory comes as several records: one for each step, and its other fields."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._data, self._at = chunks, b"", 0
        self._lines = 1  # of the data that is gone
        self._values = 0

    def records(self) -> Iterator[Record]:
        while mark := self._next_mark():
            if mark == b"{":
                yield from self._object()
            else:
                yield from (each for each in self._list() if isinstance(each, dict))

    def _object(self) -> Iterator[Record]:
        fields: Record = {}
        for _ in self._members(b"{", b"}"):
            key = str(self._value())
            self._expect(b":")
            if key in _LONG_LISTS and self._next_mark() == b"[":
                yield fields
                fields = {}
                yield from ({key: [each]} for each in self._list())
            else:
                fields[key] = self._value()
                limits.check_values(len(fields))
        yield fields

    def _list(self) -> Iterator[object]:
        return (self._value() for _ in self._members(b"[", b"]"))

    def _members(self, opening: bytes, closing: bytes) -> Iterator[None]:
        self._expect(opening)
        while self._next_mark() != closing:
            yield
            if self._next_mark() != closing:
                self._expect(b",")
        self._at += 1

    def _value(self) -> object:
        self._values += 1
        limits.check_lines(self._values)
        self._next_mark()
        while (end := end_of_value(self._data, self._at)) is None:
            if not self._read_more():
                raise self._broken("it stops in the middle of a value")
        limits.check_record(end - self._at)
        text = self._data[self._at : end]
        if (value := parse(text)) is None and text != b"null":
            raise self._broken("the value that starts there is not JSON")
        self._at = end
        return value

    def _expect(self, mark: bytes) -> None:
        if (found := self._next_mark()) != mark:
            raise self._broken(f"`{mark.decode()}` is missing" if found else "it stops too soon")
        self._at += 1

    def _next_mark(self) -> bytes:
        while True:
            space = _SPACE.match(self._data, self._at)
            self._at = space.end() if space else self._at
            if self._at < len(self._data) or not self._read_more():
                return self._data[self._at : self._at + 1]

    def _read_more(self) -> bool:
        """Twice as much each time, since an unfinished value is scanned again."""
        self._lines += self._data.count(b"\n", 0, self._at)
        pieces = [self._data[self._at :]]
        size = had = len(pieces[0])
        limits.check_record(had)
        for chunk in self._chunks:
            pieces.append(chunk)
            if (size := size + len(chunk)) > min(2 * had, limits.RECORD_BYTES):
                break
        self._data, self._at = b"".join(pieces), 0
        return size > had

    def _broken(self, how: str) -> BrokenDocumentError:
        line = self._lines + self._data.count(b"\n", 0, self._at)
        return BrokenDocumentError(f"its JSON breaks at line {line}: {how}")
