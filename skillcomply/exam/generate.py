"""Has a model write a target's exam."""

from typing import Any

from skillcomply.exam import briefing
from skillcomply.exam.draft import Draft
from skillcomply.exam.model import Exam
from skillcomply.llm.asking import Model, Question, ask
from skillcomply.targets.model import Version


def exam_question(version: Version) -> Question:
    material = {"target": briefing.describe(version)}
    return Question("an exam", briefing.instructions("write"), material, Draft.model_json_schema())


def generate(model: Model, version: Version) -> Exam:
    return ask(model, exam_question(version), lambda answer: _to_exam(answer, version))


def _to_exam(answer: dict[str, Any], version: Version) -> Exam:
    draft = Draft.model_validate(answer)
    attempt = next((step for step in draft.steps if step.id == draft.attempt_step), None)
    if attempt is None or attempt.kind != "required":
        raise ValueError("attempt_step must be the id of a required step")
    if attempt.after_step or attempt.before_step or attempt.after_last or attempt.only_in:
        raise ValueError("the attempt step must apply to every scenario, in any order")
    for step in draft.steps:
        if step is not attempt or step.source:
            step.check_source(version.texts, "the target")
    return Exam(
        id=version.target.name,
        name=draft.name,
        steps=tuple(step.to_step() for step in draft.steps),
        **draft.task.to_fields(),
    )
