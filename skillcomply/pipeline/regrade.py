"""Grades a saved trace."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from skillcomply.errors import InputError, MeasurementError
from skillcomply.exam.model import Exam
from skillcomply.exam.pins import parse_exam
from skillcomply.grading.judge import files_in
from skillcomply.grading.labels import Labels, read_labels
from skillcomply.grading.match import match_labels
from skillcomply.grading.order import Grade, grade
from skillcomply.pipeline.clients import Clients
from skillcomply.pipeline.marking import mark
from skillcomply.runs import folder
from skillcomply.text import read_file
from skillcomply.traces.model import Trace
from skillcomply.traces.read import read_trace
from skillcomply.trials.model import Trial


@dataclass(frozen=True)
class Regraded:
    trace: Trace | None = None
    grade: Grade | None = None
    reason: str | None = None  # why there is no score


def regrade(
    exam: Exam,
    path: Path,
    data: bytes,
    clients: Callable[[], Clients],
    labels_file: Path | None,
    scenario: str | None,
) -> Regraded:
    """A trace in a run folder keeps its side, its scenario and its model's labels."""
    is_stored = path.name == folder.TRACE and path.with_name(folder.TRIAL).is_file()
    trial = folder.load_facts(path.parent) if is_stored else None
    try:
        trace = read_trace(data, timed_out=bool(trial and trial.timed_out))
    except InputError as error:
        return Regraded(reason=(trial and trial.problem) or str(error))
    if problem := (trial and trial.problem) or trace.problem:
        return Regraded(trace, reason=problem)

    exam = exam.on(trial.side if trial else "head")
    if labels_file:
        labels = match_labels(exam, trace) | read_labels(labels_file, exam, trace)
    else:
        stored = _stored_labels(exam, path, trial, trace) if trial else {}
        rest = tuple(step for step in exam.steps if step.id not in stored)
        unlabelled = exam.model_copy(update={"steps": rest})
        try:
            files = folder.load_files(path.parent) if trial else files_in(trace)
            fresh, _ = mark(clients, unlabelled, trace, files)
        except MeasurementError as error:
            return Regraded(trace, reason=f"the steps with no `match` got no labels. {error}")
        labels = stored | fresh
    result = grade(exam, trace, labels, scenario or (trial.scenario if trial else None))
    return Regraded(trace, result, None if result.scored else "every required step was skipped")


def _stored_labels(exam: Exam, path: Path, trial: Trial, trace: Trace) -> Labels:
    """Those of the steps that still read as they did in the run."""
    exam_file, labels_file = path.resolve().parents[1] / folder.EXAM, path.with_name(folder.LABELS)
    if not (exam_file.is_file() and labels_file.is_file()):
        return {}
    then = parse_exam(read_file(exam_file), str(exam_file)).on(trial.side)

    def wordings(of: Exam) -> set[tuple[object, ...]]:
        return {
            (s.id, s.title, s.detector.description, s.detector.match, s.detector.judge)
            for s in of.steps
        }

    unchanged = {id for id, *_ in wordings(exam) & wordings(then)}
    labels = read_labels(labels_file, then, trace)
    return {step: positions for step, positions in labels.items() if step in unchanged}
