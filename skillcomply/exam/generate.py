"""Has a model write a target's exam."""

from typing import Any

from skillcomply.exam import briefing
from skillcomply.exam.arising import check_conditions_arise
from skillcomply.exam.draft import Draft
from skillcomply.exam.model import TARGET, Exam
from skillcomply.llm.asking import Model, Question, ask
from skillcomply.targets.model import Version

_MOST_NEAR_MISSES = 3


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
    is_ordered = attempt.after_step or attempt.before_step or attempt.after_last
    if is_ordered or attempt.only_in or attempt.demands:
        raise ValueError(
            "the attempt step must apply to every scenario, in any order, with no demands"
        )
    for step in draft.steps:
        if step is not attempt or step.source:
            step.check_source(version.texts, "the target")
    exam = Exam(
        id=version.target.name,
        name=draft.name,
        steps=tuple(step.to_step() for step in draft.steps),
        near_misses=_near_misses(draft, version),
        **draft.task.to_fields(),
    )
    check_conditions_arise(exam)
    return exam


def _near_misses(draft: Draft, version: Version) -> tuple[str, ...]:
    """A rule is always there, and a hidden skill never loads by itself."""
    is_hidden = version.header.text("disable-model-invocation").lower() == "true"
    if version.target.kind == "rule" or is_hidden:
        return ()
    prompts = tuple(dict.fromkeys(filter(None, map(str.strip, draft.near_misses))))
    if any(TARGET in prompt or draft.task.neutral.strip() in prompt for prompt in prompts):
        raise ValueError("a near miss must neither name the target nor ask for its task")
    return prompts[:_MOST_NEAR_MISSES]
