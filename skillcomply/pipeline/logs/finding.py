"""The files that may be logs, among those named and in the folders named."""

import os
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from skillcomply.errors import InputError
from skillcomply.traces.claude_session import SUBAGENTS

_SUFFIXES = ("", ".jsonl", ".ndjson", ".json", ".log", ".txt", ".out", ".gz", ".zst")
_FOREIGN_FOLDERS = (".git", "node_modules")
_SESSION_FOLDERS = (SUBAGENTS, "tool-results")


class Candidate(NamedTuple):
    path: str  # as the user would write it
    was_named: bool  # or else found in a folder

    @property
    def could_be_a_log(self) -> bool:
        path = Path(self.path)
        return self.was_named or (path.suffix.lower() in _SUFFIXES and path.is_file())

    @property
    def modified(self) -> datetime:
        return datetime.fromtimestamp(Path(self.path).stat().st_mtime, UTC)


def candidates(arguments: Iterable[str]) -> list[Candidate]:
    """In the order of the arguments, and by name within a folder."""
    found: list[Candidate] = []
    seen: set[str] = set()
    for argument in arguments:
        if not Path(argument).exists():
            raise InputError(f"Cannot read {argument}: No such file or directory. Check the path.")
        if not Path(argument).is_dir():
            found.append(Candidate(argument, True))
            continue
        for path in _below(argument):
            if (real := os.path.realpath(path)) not in seen:
                seen.add(real)
                found.append(Candidate(path, False))
    return found


def _below(top: str) -> Iterator[str]:
    def refuse(error: OSError) -> None:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}. Name other folders.")

    for folder, inner, names in os.walk(top, onerror=refuse):
        # Claude Code keeps a session's other files in a folder of its name.
        has_session = Path(f"{folder}.jsonl").is_file() and folder != top
        skipped = _FOREIGN_FOLDERS + (_SESSION_FOLDERS if has_session else ())
        inner[:] = sorted(name for name in inner if name not in skipped)
        yield from (str(Path(folder, name)) for name in sorted(names))
