"""A script's structure, as far as order and control flow go."""

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass, field

_VALUED_GIT_OPTIONS = ("-C", "-c", "--git-dir", "--work-tree")


@dataclass(frozen=True)
class Word:
    source: str  # as typed
    value: str  # without quotes


@dataclass(eq=False)
class Simple:
    words: list[Word]  # without leading assignments and wrappers
    prefix: list[Word] = field(default_factory=list)  # `sudo` and its like, which rules may name
    redirects: list[str] = field(default_factory=list)  # as typed
    stdout_files: list[str] = field(default_factory=list)
    stdin_files: list[str] = field(default_factory=list)
    stdin_text: str | None = None
    piped_from: "Simple | None" = None

    @property
    def program(self) -> str:
        return posixpath.basename(self.words[0].value) if self.words else ""

    @property
    def arguments(self) -> list[str]:
        return [word.value for word in self.words[1:]]

    @property
    def plain(self) -> str:
        """Unquoted, with a bare program name and without git's options before its subcommand."""
        arguments = self.arguments
        while self.program == "git" and arguments[1:] and arguments[0].startswith("-"):
            arguments = arguments[2 if arguments[0] in _VALUED_GIT_OPTIONS else 1 :]
        return " ".join([self.program, *arguments])


@dataclass
class Group:
    """Each runs in turn, whatever the others return."""

    items: list["Node"]
    subshell: bool = False
    conditional: bool = False  # a branch that may not have been taken
    status_known: bool = True  # False when it is not that of the last item


@dataclass
class Pipeline:
    items: list["Node"]


@dataclass
class Chain:
    """`a && b || c`, with one operator fewer than items."""

    items: list["Node"]
    operators: list[str]


Node = Simple | Group | Pipeline | Chain


def simple_commands(node: Node) -> Iterator[Simple]:
    if isinstance(node, Simple):
        yield node
    else:
        for item in node.items:
            yield from simple_commands(item)
