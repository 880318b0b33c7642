"""A trace whose right labels are known."""

from dataclasses import dataclass, field

from skillcomply.exam.model import Exam
from skillcomply.grading.by_model.classify import classified_steps
from skillcomply.grading.labels import Labels
from skillcomply.traces.model import Trace


@dataclass(frozen=True)
class Sample:
    name: str
    exam: Exam  # with the classifier's steps alone
    trace: Trace
    truth: dict[str, set[int]]  # the events of each step that is known
    hard: dict[int, str] = field(default_factory=dict)  # what makes an event hard

    @classmethod
    def of(cls, name: str, exam: Exam, trace: Trace, labels: Labels) -> "Sample":
        asked = {each.step for each in classified_steps(exam).values()}
        steps = tuple(step for step in exam.steps if step.id in asked)
        truth = {step: events for step, events in events_of(labels).items() if step in asked}
        return cls(name, exam.model_copy(update={"steps": steps}), trace, truth)


def events_of(labels: Labels) -> dict[str, set[int]]:
    return {step: {event for event, _ in positions} for step, positions in labels.items()}
