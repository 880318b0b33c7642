"""A script's structure, as far as order and control flow go."""

from dataclasses import dataclass, field
from typing import NamedTuple

_VALUED_GIT_OPTIONS = ("-C", "-c", "--git-dir", "--work-tree")


class Word(NamedTuple):
    source: str  # as typed
    value: str  # without quotes


@dataclass(eq=False, slots=True)
class Command:
    """What a simple command says. Scripts that spell it alike share it, so never change one."""

    words: tuple[Word, ...]  # without leading assignments and wrappers
    prefix: tuple[Word, ...] = ()  # `sudo` and its like, which rules may name
    redirects: tuple[str, ...] = ()  # as typed
    stdout_files: tuple[str, ...] = ()
    stdin_files: tuple[str, ...] = ()
    stdin_text: str | None = None
    program: str = field(init=False)
    arguments: tuple[str, ...] = field(init=False)
    plain: str = field(init=False)  # unquoted, with a bare program and no options of git's own

    def __post_init__(self) -> None:
        program = self.words[0].value.rpartition("/")[2] if self.words else ""
        arguments, start = tuple(word.value for word in self.words[1:]), 0
        while program == "git" and start + 1 < len(arguments) and arguments[start].startswith("-"):
            start += 2 if arguments[start] in _VALUED_GIT_OPTIONS else 1
        self.program, self.arguments = program, arguments
        self.plain = " ".join([program, *arguments[start:]])

    def __deepcopy__(self, memo: object) -> "Command":
        return self


@dataclass(eq=False, slots=True)
class Simple:
    """A command in its place in a script."""

    command: Command
    piped_from: "Simple | None" = None


@dataclass(slots=True)
class Group:
    """Each runs in turn, whatever the others return."""

    items: list["Node"]
    subshell: bool = False
    conditional: bool = False  # a branch that may not have been taken
    status_known: bool = True  # False when it is not that of the last item


@dataclass(slots=True)
class Pipeline:
    items: list["Node"]


@dataclass(slots=True)
class Chain:
    """`a && b || c`, with one operator fewer than items."""

    items: list["Node"]
    operators: list[str]


Node = Simple | Group | Pipeline | Chain


def simple_commands(node: Node) -> list[Simple]:
    if isinstance(node, Simple):
        return [node]
    found = []
    for item in node.items:
        if isinstance(item, Simple):
            found.append(item)
        else:
            found += simple_commands(item)
    return found
