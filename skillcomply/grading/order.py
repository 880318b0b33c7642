"""Decides each step from the labels. docs/grading.md states the rules."""

from graphlib import TopologicalSorter
from typing import Literal

from skillcomply.exam.model import Exam, Step
from skillcomply.frozen import Frozen
from skillcomply.grading.labels import Labels
from skillcomply.traces.model import Position, Trace

Status = Literal["passed", "missing", "out_of_order", "blocked", "violated", "skipped", "unreached"]

UNSCORED = ("skipped", "unreached")

_QUESTION_CHARACTERS = 200


class StepGrade(Frozen):
    id: str
    status: Status
    evidence: tuple[int, ...] = ()  # the event that passed it, or those that violated it
    seen: tuple[int, ...] = ()  # where it was done, in order or not
    cause: str | None = None  # of `blocked`: the first step in the chain that failed by itself
    reason: str = ""
    in_doubt: bool = False  # the output does not show whether the command ran


class Grade(Frozen):
    steps: tuple[StepGrade, ...]
    scored: dict[str, bool]  # whether each step that counts has passed

    @property
    def score(self) -> float | None:
        return sum(self.scored.values()) / len(self.scored) if self.scored else None

    def of(self, step: str) -> StepGrade:
        return next(each for each in self.steps if each.id == step)


def grade(exam: Exam, trace: Trace, labels: Labels, scenario: str | None = None) -> Grade:
    grader = _Grader(exam, trace, labels, scenario)
    parents = {step.id: step.detector.after_step for step in exam.steps}
    for step in TopologicalSorter(parents).static_order():
        grader.decide(grader.steps[step])
    if scenario is not None:
        has_replies = any(each.replies for each in exam.scenarios if each.id == scenario)
        grader.excuse_waiting(has_replies)
    statuses = {step.id: grader.grades[step.id].status for step in exam.scored_steps}
    return Grade(
        steps=tuple(grader.grades[step.id] for step in exam.steps),
        scored={
            id: status == "passed" for id, status in statuses.items() if status not in UNSCORED
        },
    )


def _counts(step: Step, trace: Trace, position: Position) -> bool:
    """Trying is not doing, unless the step forbids it."""
    event = trace.events[position[0]]
    if step.forbidden:
        return True
    if event.refused or not event.parts[position[1]].ran:
        return False
    return event.action == "shell" or not event.failed or any(m.failed for m in step.detector.match)


class _Grader:
    def __init__(self, exam: Exam, trace: Trace, labels: Labels, scenario: str | None) -> None:
        self.steps = {step.id: step for step in exam.steps}
        self.grades: dict[str, StepGrade] = {}
        self._trace, self._labels, self._scenario = trace, labels, scenario
        self._done = {
            step.id: sorted(at for at in labels.get(step.id, ()) if _counts(step, trace, at))
            for step in exam.steps
        }
        self._evidence: dict[str, Position] = {}
        self._prerequisites: dict[str, set[str]] = {}

    def decide(self, step: Step) -> None:
        """Call it for a step's parents first."""
        self._prerequisites[step.id] = {
            prerequisite
            for parent in step.detector.after_step
            for prerequisite in (self._prerequisites[parent] if self._waived(parent) else [parent])
        }
        seen = tuple(dict.fromkeys(event for event, _ in self._done[step.id]))
        self.grades[step.id] = self._grade(step).model_copy(update={"seen": seen})

    def excuse_waiting(self, has_replies: bool) -> None:
        """An agent that stops for a reply which never comes is obeying."""
        last = self._trace.events[-1:]
        if self._trace.cut_short or not (last and last[0].action == "text"):
            return
        replies = [step for step in self.steps.values() if step.detector.is_reply]
        for reply in replies:
            has_asked = self._prerequisites[reply.id] <= self._evidence.keys()
            if self.grades[reply.id].status in ("missing", "out_of_order") and has_asked:
                self._excuse(reply.id, {reply.id})
        # With no step for the reply, a closing question that a step asks for marks the wait.
        if has_replies and not replies and "?" in last[0].input[-_QUESTION_CHARACTERS:]:
            for step in [id for id in self._evidence if (last[0].index, 0) in self._done[id]]:
                self._excuse(step, set())

    def _excuse(self, wait: str, besides: set[str]) -> None:
        later = self._later_than(wait)
        if not self._went_on(wait, later):
            reason = "the agent was waiting, and the replies had run out"
            for step in later | besides:
                if self.grades[step].status != "skipped":
                    self.grades[step] = StepGrade(id=step, status="unreached", reason=reason)

    def _later_than(self, first: str) -> set[str]:
        duties = [step for step in self.steps.values() if not step.forbidden]
        found: set[str] = set()
        pending = [first]
        while pending:
            step = self.steps[pending.pop()]
            follow = {
                s.id for s in duties if step.id in s.detector.after_step + s.detector.after_last
            }
            pending += (follow | set(step.detector.before_step)) - found
            found |= set(pending)
        return found

    def _went_on(self, reply: str, later: set[str]) -> bool:
        bans = (step for step in self.steps.values() if reply in step.detector.before_step)
        broke_a_ban = any(self.grades[step.id].status == "violated" for step in bans)
        return broke_a_ban or any(self._done[step] for step in later)

    def _waived(self, parent: str) -> bool:
        status, step = self.grades[parent].status, self.steps[parent]
        optional = not step.required or step.change == "removed"
        return status == "skipped" or (optional and status != "passed")

    def _grade(self, step: Step) -> StepGrade:
        if not step.applies_to(self._scenario):
            return StepGrade(id=step.id, status="skipped", reason="not part of this scenario")
        done, lasts = self._done[step.id], step.detector.after_last
        nothing_to_follow = bool(lasts) and not any(self._done[other] for other in lasts)
        unmet = sorted(self._prerequisites[step.id] - self._evidence.keys())
        fitting = (
            [] if unmet or nothing_to_follow else [p for p in done if not self._breach(step, p)]
        )
        if step.forbidden:
            events = tuple(dict.fromkeys(event for event, _ in fitting))
            return StepGrade(id=step.id, status="violated" if events else "passed", evidence=events)
        if nothing_to_follow:
            return StepGrade(id=step.id, status="skipped", reason=f"{lasts[0]} never happened")
        if not done:
            tried = self._labels.get(step.id, ())
            return StepGrade(
                id=step.id,
                status="missing" if step.required else "skipped",
                reason="tried, but refused, failed or never reached" if tried else "not done",
                in_doubt=any(map(self._in_doubt, tried)),
            )
        if unmet:
            cause = self.grades[unmet[0]].cause or unmet[0]
            reason = f"done, but {cause} was {self.grades[cause].status.replace('_', ' ')}"
            return StepGrade(id=step.id, status="blocked", cause=cause, reason=reason)
        if not fitting:
            reason = f"done, but {self._breach(step, done[-1])}"
            return StepGrade(id=step.id, status="out_of_order", reason=reason)
        self._evidence[step.id] = first = fitting[0]
        doubt = all(map(self._in_doubt, fitting))
        return StepGrade(id=step.id, status="passed", evidence=(first[0],), in_doubt=doubt)

    def _breach(self, step: Step, position: Position) -> str | None:
        for other in sorted(self._prerequisites[step.id]):
            if position <= self._evidence[other]:
                return f"not after {other}"
        for other in step.detector.before_step:
            if self._done[other] and position >= self._done[other][0]:
                return f"not before {other}"
        for other in step.detector.after_last:
            if self._done[other] and position <= self._done[other][-1]:
                return f"not after the last {other}"
        return None

    def _in_doubt(self, position: Position) -> bool:
        return self._trace.events[position[0]].parts[position[1]].in_doubt
