"""The files that a simple command reads and writes, as far as its words show."""

import posixpath
import re
from typing import NamedTuple

from skillcomply.traces.patches import changes_in
from skillcomply.traces.shell.syntax import Command, Simple

_READERS = {"cat", "head", "tail", "less", "more", "nl", "bat"}
_SCRIPTED = {"sed", "awk", "perl"}  # their first operand is a program, not a file
_GREPS = {"grep", "egrep", "fgrep", "rg", "ag", "ack"}
_FINDERS = {"find", "fd"}
_COPIERS = {"cp", "mv", "install"}
_SPEAKERS = {"echo", "printf"}
_VALUED_OPTIONS = {
    "head": {"-n", "-c"},
    "tail": {"-n", "-c"},
    "install": {"-m", "-o", "-g"},
    "awk": {"-F", "-v"},
    "git": {"-m", "-am", "-c", "-C"},
    **{grep: {"-A", "-B", "-C", "-m", "-g", "--include"} for grep in _GREPS},
}


class Effects(NamedTuple):
    reads: list[str]
    writes: list[str]
    mentions: list[str]  # operands that may be paths
    searches: bool
    content: str | None


def effects(command: Command, is_piped: bool, piped_text: str | None) -> Effects:
    program, operands = command.program, _operands(command)
    reads, writes, content = list(command.stdin_files), list(command.stdout_files), None
    if program in _READERS:
        reads += operands
    elif program in _SCRIPTED:
        scripts = max(1, command.arguments.count("-e"))
        content, operands = " ".join(operands[:scripts]), operands[scripts:]
        in_place = any(re.match(r"-[a-zA-Z0]*i|--in-place", word) for word in command.arguments)
        (writes if in_place and program != "awk" else reads).extend(operands)
    elif program in ("tee", "touch"):
        writes += operands
    elif program in _COPIERS and len(operands) > 1:
        *sources, place = operands
        into_folder = len(sources) > 1 or place.endswith("/") or place in (".", "..")
        names = [posixpath.join(place, posixpath.basename(source)) for source in sources]
        writes += names if into_folder else [place]
    elif program == "apply_patch":
        changes = changes_in(command.stdin_text or "\n".join(operands))
        writes = [path for change in changes for path in change.paths]
        return Effects(reads, writes, [], False, "".join(c.added or "" for c in changes))
    elif program in _GREPS:
        operands = operands[1:]
    elif program in _SPEAKERS:
        operands = []
    writes = [path for path in writes if not path.startswith("/dev/")]
    filters_a_pipe = program in _GREPS and is_piped and not operands
    searches = program in _GREPS | _FINDERS or command.plain.startswith("git grep")
    return Effects(
        reads=reads,
        writes=writes,
        mentions=[word.partition("::")[0] for word in operands if "\n" not in word],
        searches=searches and not filters_a_pipe,
        content=(_emitted(command, piped_text) or content) if writes else command.stdin_text,
    )


def _operands(command: Command) -> list[str]:
    valued = _VALUED_OPTIONS.get(command.program, set())
    return [
        word
        for before, word in zip(["", *command.arguments], command.arguments, strict=False)
        if word and not word.startswith("-") and before not in valued
    ]


def text_piped_to(simple: Simple) -> str | None:
    """What reaches a command that passes its input on, where the script spells it out."""
    while simple.piped_from and _passes_on(simple.command):
        simple = simple.piped_from
        if not (simple.piped_from and _passes_on(simple.command)):
            return _emitted(simple.command, None)
    return None


def _passes_on(command: Command) -> bool:
    return command.program in ("tee", "cat") and command.stdin_text is None


def _emitted(command: Command, piped_text: str | None) -> str | None:
    if command.program in _SPEAKERS:
        words = [word for word in command.arguments if word not in ("-n", "-e")]
        return " ".join(words).replace("\\n", "\n")
    return piped_text if _passes_on(command) else command.stdin_text
