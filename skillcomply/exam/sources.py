"""Finds a step's `source` in a target, whatever its numbering, emphasis and line breaks."""

import re
from bisect import bisect_right
from collections.abc import Mapping
from itertools import accumulate
from typing import NamedTuple

_LIST_MARK = re.compile(r"^[\s>#*+-]*(\[[ x]\]\s*)?((step\s+)?\d+(\.\d+)*[.):]\s+)?")
_STEP_NUMBER = re.compile(r"\b(steps?|phases?) \d+")
_PLAIN = str.maketrans("‘’“”–—", "''\"\"--", "*`")


class Spot(NamedTuple):
    file: str
    line: int  # from 1
    last_line: int
    offset: int  # orders two spots on one line


def _plain(line: str) -> str:
    words = _LIST_MARK.sub("", line.casefold().translate(_PLAIN)).split()
    return _STEP_NUMBER.sub(r"\1", " ".join(words))


def find_source(source: str, texts: Mapping[str, str]) -> Spot | None:
    wanted = " ".join(filter(None, map(_plain, source.split("\n")))).rstrip(".,;:!")
    if not wanted:
        return None
    # `npm test` does not stand in `pnpm test`. Scripts that have no spaces have no such edges.
    pattern = re.compile(rf"(?<![a-z0-9_]){re.escape(wanted)}(?![a-z0-9_])")
    for file, text in texts.items():
        lines = [plain + " " if (plain := _plain(line)) else "" for line in text.split("\n")]
        if found := pattern.search("".join(lines)):
            ends = list(accumulate(map(len, lines)))
            first, last = (bisect_right(ends, at) + 1 for at in (found.start(), found.end() - 1))
            return Spot(file, first, last, found.start())
    return None
