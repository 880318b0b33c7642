"""The exam format. It extends the spec files of shimo4228/skill-comply."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_serializer, model_validator

from skillcomply.exam.constraints import Order, check_orders
from skillcomply.exam.fields import (
    FROM_ONE_OR_MANY,
    TO_ONE_OR_MANY,
    Files,
    Glob,
    Id,
    Ids,
    Regex,
    WorkspacePath,
)
from skillcomply.exam.world import Git, Limits, Needs, Stub, WebAnswer, Words
from skillcomply.frozen import Handwritten
from skillcomply.gate.evidence import LEVELS, Level, Side
from skillcomply.traces.model import Action

StepChange = Literal["kept", "changed", "removed", "added"]

TARGET = "{target}"
ANSWER = "answer"


class Match(Handwritten):
    action: Action | None = None
    tool: str | None = None
    name: str | None = None
    path: Glob | None = None
    command: Regex | None = None
    content: Regex | None = None
    output: Regex | None = None
    input: Regex | None = None
    failed: bool | None = None
    unless: "Matches" = Field(default=(), alias="not")

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not self.model_fields_set:
            raise ValueError("an empty match would hold for every event")
        return self


Matches = Annotated[tuple[Match, ...], FROM_ONE_OR_MANY, TO_ONE_OR_MANY]
Match.model_rebuild()


class Judge(Handwritten):
    """What the detector's description is a claim about."""

    file: Glob | None = None  # by default, the final answer

    @model_validator(mode="before")
    @classmethod
    def _from_word(cls, fields: Any) -> Any:
        if isinstance(fields, str) and fields != ANSWER:
            raise ValueError(f"write `{ANSWER}`, or `{{file: GLOB}}`")
        return {} if fields == ANSWER else fields

    @model_serializer
    def _to_word(self) -> Any:
        return {"file": self.file} if self.file else ANSWER


class Detector(Handwritten):
    description: str = ""
    match: Matches = ()  # without one, a model labels the step
    judge: Judge | None = None
    after_step: Ids = ()
    before_step: Ids = ()
    after_last: Ids = ()

    @model_validator(mode="after")
    def _has_one_method(self) -> Self:
        if self.match and self.judge:
            raise ValueError("give `match` or `judge`, not both")
        return self

    @property
    def is_reply(self) -> bool:
        return bool(self.match) and all(match.action == "user" for match in self.match)


class Wording(Handwritten):
    """What may differ between the two sides of a `changed` step."""

    description: str = ""
    source: str = ""  # the target's own words
    detector: Detector = Detector()


class _Identified(Handwritten):
    id: Id


class Step(Wording, _Identified):
    required: bool = True
    forbidden: bool = False
    critical: bool = False
    scenarios: Ids = ()  # where it applies; empty for everywhere
    change: StepChange = "kept"
    head: Wording | None = None

    @model_validator(mode="after")
    def _can_be_detected(self) -> Self:
        if not (self.description or self.detector.description or self.detector.match):
            raise ValueError(f"step {self.id!r} needs a description or a match")
        return self

    @property
    def title(self) -> str:
        return self.description or self.detector.description or self.id

    def applies_to(self, scenario: str | None) -> bool:
        return scenario is None or not self.scenarios or scenario in self.scenarios

    def on(self, side: Side) -> "Step":
        wording = dict(self.head) if side == "head" and self.head else {}
        return self.model_copy(update={**wording, "head": None})


class Scenario(Handwritten):
    id: Id
    level: int = Field(ge=1, le=len(LEVELS))
    level_name: Level
    description: str = ""
    prompt: str = Field(pattern=r"\S")
    files: Files = {}
    copies: dict[WorkspacePath, str] = Field(default={}, alias="copy")  # from the base branch
    repository: bool = False  # start from the base commit
    git: Git = Git()
    stubs: tuple[Stub, ...] = ()
    web: tuple[WebAnswer, ...] = ()
    replies: Words = ()

    @model_validator(mode="before")
    @classmethod
    def _with_both_levels(cls, fields: Any) -> Any:
        if not isinstance(fields, dict):
            return fields
        fields = dict(fields)
        if fields.pop("setup_commands", None):
            raise ValueError("setup_commands are not run; declare the files under `files`")
        for number, name in enumerate(LEVELS, 1):
            if fields.get("level_name") == name or str(fields.get("level")) == str(number):
                given = {key: value for key, value in fields.items() if value is not None}
                return {**fields, "level": number, "level_name": name, **given}
        return fields

    @model_validator(mode="after")
    def _levels_agree(self) -> Self:
        if LEVELS[self.level - 1] != self.level_name:
            raise ValueError(
                f"level {self.level} is {LEVELS[self.level - 1]}, not {self.level_name}"
            )
        return self


class Scoring(Handwritten):
    threshold_promote_to_hook: float = Field(default=0.6, ge=0, le=1)


class Exam(Handwritten):
    id: str = ""
    name: str = ""
    source_rule: str = ""
    version: str = ""
    names: tuple[str, ...] = ()  # all that the target answers to, for `match.name`
    steps: tuple[Step, ...]
    scenarios: tuple[Scenario, ...] = ()
    needs: Needs = Needs()
    limits: Limits = Limits()
    scoring: Scoring = Scoring()

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if not self.steps:
            raise ValueError("steps: there are none")
        scenarios = [scenario.id for scenario in self.scenarios]
        for noun, ids in (("step", [step.id for step in self.steps]), ("scenario", scenarios)):
            if twice := next((each for each in ids if ids.count(each) > 1), None):
                raise ValueError(f"the {noun} id {twice!r} is used twice")
        for step in self.steps:
            if scenarios and (unknown := set(step.scenarios) - set(scenarios)):
                raise ValueError(f"step {step.id!r} names the unknown scenario {min(unknown)!r}")
        for steps in (self.steps, self.on("head").steps):
            check_orders({step.id: _order(step) for step in steps})
        return self

    def on(self, side: Side) -> "Exam":
        """The exam that grades one side."""
        return self.model_copy(update={"steps": tuple(step.on(side) for step in self.steps)})

    @property
    def scored_steps(self) -> list[Step]:
        """Base's steps, so that a new easy step raises nothing. A new target has only its own."""
        from_base = [step for step in self.steps if step.change != "added"]
        return [step for step in from_base or self.steps if step.required]

    @property
    def scored_scenarios(self) -> list[Scenario]:
        scored = self.scored_steps
        return [each for each in self.scenarios if any(s.applies_to(each.id) for s in scored)]


def _order(step: Step) -> Order:
    detector = step.detector
    return Order(detector.after_step + detector.after_last, detector.before_step, step.forbidden)
