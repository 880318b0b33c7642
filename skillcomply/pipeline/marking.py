"""Labels a trace: by match, by the classifier, and by the content judge."""

from collections.abc import Callable, Mapping
from functools import partial

from skillcomply.errors import MeasurementError
from skillcomply.exam.model import Exam
from skillcomply.grading.classify import classify, label_questions
from skillcomply.grading.judge import Quotes, content_labels, content_question, judge_content
from skillcomply.grading.labels import Labels
from skillcomply.grading.match import match_labels
from skillcomply.patterns import glob_matches
from skillcomply.pipeline.clients import Clients
from skillcomply.traces.model import Trace


def mark(
    clients: Callable[[], Clients], exam: Exam, trace: Trace, files: Mapping[str, str | None] | None
) -> tuple[Labels, Quotes]:
    """`clients` is called only if a model is needed."""
    labels, quotes = match_labels(exam, trace), Quotes()
    if questions := label_questions(exam, trace):
        model, ask = (
            clients().settings.classifier_model,
            partial(classify, questions=questions, trace=trace),
        )
        labels |= clients().remembered("labels", model, questions, Labels, ask)
    if question := content_question(exam, trace, _whole_files(exam, files)):
        model, judge = (
            clients().settings.classifier_model,
            partial(judge_content, question=question),
        )
        quotes = clients().remembered("labels", model, [question], Quotes, judge)
    return labels | content_labels(exam, trace, quotes), quotes


def _whole_files(exam: Exam, files: Mapping[str, str | None] | None) -> dict[str, str]:
    """A judge that missed a file would give a wrong grade, so that is no measurement."""
    globs = [
        s.detector.judge.file for s in exam.steps if s.detector.judge and s.detector.judge.file
    ]
    lost = [path for path, text in (files or {}).items() if text is None]
    if globs and (files is None or any(glob_matches(g, path) for g in globs for path in lost)):
        raise MeasurementError("the files that the agent wrote were too many, or could not be read")
    return {path: text for path, text in (files or {}).items() if text is not None}
