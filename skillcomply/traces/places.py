"""Paths as the exam sees them: relative to the workspace."""

import posixpath
import re
from dataclasses import dataclass

_HERE = re.compile(r"^\$(PWD|\{PWD\}|\(pwd\))/")


@dataclass(frozen=True)
class Place:
    workspace: str | None  # None when the trace doesn't say
    folder: str = ""  # the shell's working folder

    def path(self, typed: str) -> str:
        """Absolute only where it lies outside the workspace, or the workspace is unknown."""
        typed = _HERE.sub("./", typed)
        if typed.startswith(("~", "$")):
            return typed
        full = posixpath.normpath(posixpath.join(self.workspace or "", self.folder, typed))
        if self.workspace and f"{full}/".startswith(self.workspace.rstrip("/") + "/"):
            return posixpath.relpath(full, self.workspace)
        return full

    def enter(self, typed: str) -> "Place":
        return Place(self.workspace, "" if typed.startswith(("$", "-")) else self.path(typed))

    def for_next_call(self) -> "Place":
        """Claude Code's shell keeps its folder between calls, unless it left the workspace."""
        left = self.workspace and self.folder.startswith(("/", "~"))
        return Place(self.workspace) if left else self
