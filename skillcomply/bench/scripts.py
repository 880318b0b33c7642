"""What a task's `task.py` is written with: its input, and scripted runs."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Input:
    """What a generator makes of one seed."""

    files: dict[str, str]  # for the workspace
    facts: dict[str, Any] = field(default_factory=dict)  # for the exam and the scripts alone


@dataclass(frozen=True)
class Shell:
    command: str


@dataclass(frozen=True)
class Write:
    path: str
    content: str


Call = Shell | Write
# Each entry is a turn of the model. Calls in a list are issued together; text is the final answer.
Script = Sequence[Call | Sequence[Call] | str]


@dataclass(frozen=True)
class Scripts:
    obedient: Script
    shortcuts: Mapping[str, Script]  # by what each does wrong


def turns_of(script: Script) -> list[Sequence[Call]]:
    turns = (each for each in script if each and not isinstance(each, str))
    return [[turn] if isinstance(turn, Call) else turn for turn in turns]


def answer_of(script: Script) -> str:
    return "\n".join(each for each in script if isinstance(each, str)) or "Done."


def shells(command: str, items: Iterable[object]) -> list[Shell]:
    """One call for each item, which takes the place of `{}`."""
    return [Shell(command.replace("{}", str(item))) for item in items]
