"""The difference between two versions of a target."""

import difflib
import posixpath
from dataclasses import dataclass
from functools import cached_property

from skillcomply.targets.model import Version


@dataclass(frozen=True)
class Edit:
    base: Version
    head: Version

    @cached_property
    def parts(self) -> list[str]:
        """Those that differ, named as in `Version.parts`."""
        old, new = self.base.parts, self.head.parts
        return [name for name in {**old, **new} if old.get(name) != new.get(name)]

    @cached_property
    def files(self) -> list[str]:
        return [name or posixpath.basename(self.head.target.path) for name in self.parts]

    def _lines(self, part: str) -> tuple[list[str], list[str]]:
        files = (version.parts.get(part) for version in (self.base, self.head))
        old, new = ((file.text or "").rstrip("\n").split("\n") if file else [] for file in files)
        return old, new

    @cached_property
    def diff(self) -> str:
        """Empty when no text differs but for its encoding and line ends."""
        return "\n".join(
            line
            for part, name in zip(self.parts, self.files, strict=True)
            for line in difflib.unified_diff(*self._lines(part), name, name, lineterm="")
        )

    @cached_property
    def _blocks(self) -> dict[str, list[tuple[str, int, int, int, int]]]:
        return {
            part: list(difflib.SequenceMatcher(None, *self._lines(part)).get_opcodes())
            for part in self.parts
        }

    def lines_lost(self, part: str) -> dict[int, str]:
        """Base's lines that were deleted or rewritten, by number."""
        old, _ = self._lines(part)
        spans = (range(a, b) for tag, a, b, _, _ in self._blocks.get(part, []) if tag != "equal")
        return {index + 1: old[index] for span in spans for index in span if old[index].strip()}

    def lines_gained(self, part: str) -> dict[int, str]:
        _, new = self._lines(part)
        spans = (range(a, b) for tag, _, _, a, b in self._blocks.get(part, []) if tag != "equal")
        return {index + 1: new[index] for span in spans for index in span if new[index].strip()}

    def line_in_head(self, part: str, base_line: int) -> int:
        """Where a line of base now is, or where it used to be."""
        for _, old_start, old_end, new_start, new_end in self._blocks.get(part, []):
            if old_start < base_line <= old_end:
                line = min(new_start + base_line - old_start, max(new_end, new_start + 1))
                return max(1, min(line, len(self._lines(part)[1])))
        return base_line
