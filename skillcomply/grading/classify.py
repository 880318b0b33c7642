"""Has a model label the steps that have no `match`."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from skillcomply.exam.model import Exam
from skillcomply.grading.labels import Labels, parse_labels
from skillcomply.llm.asking import Model, Question, ask
from skillcomply.text import both_ends
from skillcomply.traces.model import Event, Trace

_FIELD_CHARACTERS = 3_000
_COMMAND_CHARACTERS = 300
_WINDOW_CHARACTERS = 150_000
_POSITIONS = {"type": "array", "items": {"type": "array", "items": {"type": "integer"}}}


def label_questions(exam: Exam, trace: Trace) -> list[Question]:
    """None when every step has a match. The model sees neither the side nor the prompt."""
    steps = [
        {"id": step.id, "step": step.title, "evidence": step.detector.description or step.title}
        for step in exam.steps
        if not (step.detector.match or step.detector.judge)
    ]
    if not steps:
        return []
    ids = [step["id"] for step in steps]
    schema = {"type": "object", "properties": dict.fromkeys(ids, _POSITIONS), "required": ids}
    instructions = Path(__file__).with_suffix(".md").read_text("utf-8")
    return [
        Question("valid labels", instructions, {"steps": steps, "events": window}, schema)
        for window in _windows(trace)
    ]


def classify(model: Model, questions: list[Question], trace: Trace) -> Labels:
    labels: Labels = {}
    for question in questions:
        answer = ask(model, question, partial(_accept, question, trace))
        for step in question.schema["required"]:
            labels[step] = labels.get(step, ()) + answer.get(step, ())
    return labels


def _accept(question: Question, trace: Trace, answer: dict[str, Any]) -> Labels:
    labels = parse_labels(answer, question.schema["required"], trace)
    shown = {event["index"] for event in question.material["events"]}
    if unseen := {event for each in labels.values() for event, _ in each} - shown:
        raise ValueError(f"event {min(unseen)} is not among those given")
    return labels


def _windows(trace: Trace) -> Iterator[list[dict[str, Any]]]:
    window: list[dict[str, Any]] = []
    size = 0
    for shown in map(_shown, trace.events):
        if window and size + len(str(shown)) > _WINDOW_CHARACTERS:
            yield window
            window, size = [], 0
        window.append(shown)
        size += len(str(shown))
    yield window


def _shown(event: Event) -> dict[str, Any]:
    texts = {"says" if event.kind == "text" else "input": event.input, "output": event.output}
    if event.action in ("edit", "agent"):
        texts["content"] = event.parts[0].content
    facts = {"tool": event.tool, "failed": event.failed, "by_subagent": event.by_subagent}
    shown: dict[str, Any] = {
        "index": event.index,
        "action": event.action,
        **{key: value for key, value in facts.items() if value},
        **{key: both_ends(text, _FIELD_CHARACTERS) for key, text in texts.items() if text},
    }
    if len(event.parts) > 1:
        commands = (both_ends(part.command or "", _COMMAND_CHARACTERS) for part in event.parts)
        shown["commands"] = dict(enumerate(commands))
    return shown
