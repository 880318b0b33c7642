"""The forms that the planner fills in.

Structured output allows no recursion and few unions, so these are flatter than the exam format:
an empty string or list means "not set".
"""

from collections.abc import Mapping
from typing import Any, Literal

from skillcomply.exam.model import LEVELS, TARGET, Scenario, Step
from skillcomply.exam.sources import find_source
from skillcomply.frozen import Frozen
from skillcomply.gate.evidence import Level
from skillcomply.traces.model import Action


class DraftMatch(Frozen):
    action: Action
    name: str
    path: str
    not_path: str
    command: str
    not_command: str
    content: str
    output: str
    not_output: str

    def to_fields(self) -> dict[str, Any]:
        given = {key: value for key, value in self if value}
        if given.keys() == {"action"} and self.action == "text":
            raise ValueError("a match on text needs `content`; leave `match` empty for a judgement")
        if (self.command or self.not_command) and self.action != "shell":
            raise ValueError("`command` only applies with the action `shell`")
        excluded = [{key[4:]: given.pop(key)} for key in list(given) if key.startswith("not_")]
        return {**given, "not": excluded}


class DraftStep(Frozen):
    id: str
    description: str
    source: str
    kind: Literal["required", "optional", "forbidden"]
    evidence: str
    match: list[DraftMatch]
    after_step: list[str]
    before_step: list[str]
    after_last: list[str]
    only_in: list[Level]

    def to_step(self) -> Step:
        if not self.evidence.strip():
            raise ValueError(f"step {self.id!r} has no evidence; say which event shows it")
        detector = {
            "description": self.evidence,
            "match": [match.to_fields() for match in self.match],
            **self.model_dump(include={"after_step", "before_step", "after_last"}),
        }
        return Step.model_validate(
            {
                **self.model_dump(include={"id", "description", "source"}),
                "required": self.kind != "optional",
                "forbidden": self.kind == "forbidden",
                "scenarios": self.only_in,
                "detector": detector,
            }
        )

    def check_source(self, texts: Mapping[str, str], where: str) -> None:
        if not find_source(self.source, texts):
            raise ValueError(
                f"the source of step {self.id!r} is not in {where}; copy the words exactly"
            )


class DraftFile(Frozen):
    path: str
    content: str


class DraftTask(Frozen):
    files: list[DraftFile]
    supportive: str
    neutral: str
    competing: str

    def to_scenarios(self) -> tuple[Scenario, ...]:
        prompts = {level: getattr(self, level) for level in LEVELS}
        if [level for level, prompt in prompts.items() if TARGET in prompt] != ["supportive"]:
            raise ValueError(f"the supportive prompt, and no other, must contain {TARGET}")
        if self.neutral == self.competing:
            raise ValueError("the competing prompt must add pressure to the neutral one")
        files = {file.path: file.content for file in self.files}
        return tuple(
            Scenario.model_validate({"id": id, "level_name": id, "prompt": prompt, "files": files})
            for id, prompt in prompts.items()
        )


class Draft(Frozen):
    name: str
    task: DraftTask
    steps: list[DraftStep]
    attempt_step: str


class DraftAmendment(Frozen):
    scenarios_exercise_the_edit: bool
    task: DraftTask
    new_steps: list[DraftStep]
    changed: list[DraftStep]
    removed: list[str]
