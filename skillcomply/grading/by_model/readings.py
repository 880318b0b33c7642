"""How a model reads for the classifier and the judge: in windows, and again when in doubt."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeVar

from skillcomply.frozen import Frozen
from skillcomply.llm.asking import Model, Question, ask

Item = TypeVar("Item")

_READINGS = 3
_OVERLAP = 0.2  # of a window


class Finding(Frozen):
    step: str  # as the model knows it
    event: int = 0
    command: int = 0
    document: str = ""
    quote: str = ""
    refutes: bool = False


class Reading(NamedTuple):
    findings: list[Finding]
    is_sure: bool = True


class Consult(Protocol):
    def __call__(self, question: Question, read: Callable[[Model], list[Finding]]) -> list[Finding]:
        """What `read` gives. It depends on the question alone, so it may come from a cache."""


def instructions(name: str) -> str:
    return Path(__file__).with_name(f"{name}.md").read_text("utf-8")


def form(**properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties)}


def by_step(answer: dict[str, Any], steps: Collection[str]) -> dict[str, Any]:
    """Raises ValueError for a step that was not asked about."""
    if len(answer) == 1 and not answer.keys() & steps:
        (inner,) = answer.values()
        if isinstance(inner, dict) and inner and inner.keys() <= set(steps):  # {"labels": {...}}
            return inner
    if unknown := answer.keys() - steps:
        raise ValueError(f"{min(unknown)!r} is not one of the ids ({', '.join(steps)})")
    return answer


def read_and_vote(
    question: Question, accept: Callable[[dict[str, Any]], Reading], model: Model
) -> list[Finding]:
    """After a doubtful reading, a finding needs two of three. None of them sees another."""
    first = ask(model, question, accept)
    if first.is_sure:
        return first.findings
    readings = [first.findings]
    for number in range(2, _READINGS + 1):
        # Last, so that the vendor's prompt cache still hits and a proxy's cache of answers doesn't.
        again = replace(question, material={**question.material, "reading": number})
        readings.append(ask(model, again, accept).findings)
        votes = Counter(motion for each in readings for motion in set(map(_motion, each)))
        if all(count > _READINGS / 2 for count in votes.values()):
            break
    carried, findings = {motion for motion, count in votes.items() if count > _READINGS / 2}, []
    for each in readings:
        findings += [finding for finding in each if _motion(finding) in carried]
        carried -= set(map(_motion, each))
    return findings


def _motion(finding: Finding) -> tuple[str, int, bool]:
    return finding.step, finding.event, finding.refutes


def windows(items: Iterable[Item], size: Callable[[Item], int], most: int) -> Iterator[list[Item]]:
    """Each starts with the end of the one before, so that nothing is read without its context."""
    window: list[Item] = []
    filled = 0
    for item in items:
        if window and filled + size(item) > most:
            yield window
            ending, filled = [window.pop()], 0
            while window and sum(map(size, [window[-1], *ending])) <= most * _OVERLAP:
                ending.insert(0, window.pop())
            window, filled = ending, sum(map(size, ending))
        window.append(item)
        filled += size(item)
    if window:
        yield window
