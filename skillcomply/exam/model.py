"""The exam format. It extends the spec files of shimo4228/skill-comply."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_serializer, model_validator

from skillcomply.exam.constraints import Order, check_orders
from skillcomply.exam.demands import DIMENSIONS, OWN_DIMENSIONS, Demands, Dimension
from skillcomply.exam.fields import Files, Glob, Id, Ids, WorkspacePath
from skillcomply.exam.items import glob_for_any
from skillcomply.exam.matches import Match as Match
from skillcomply.exam.matches import Matches
from skillcomply.exam.outcomes import Outcome
from skillcomply.exam.world import Git, Limits, Needs, Stub, WebAnswer, Words
from skillcomply.frozen import Handwritten
from skillcomply.gate.evidence import LEVELS, Level, Side
from skillcomply.patterns import glob_matches

StepChange = Literal["kept", "changed", "removed", "added"]
Method = Literal["match", "judge", "classifier", "cycle", "result"]
Prompt = Annotated[str, Field(pattern=r"\S")]

TARGET = "{target}"
ANSWER = "answer"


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

    @model_validator(mode="before")
    @classmethod
    def _holds_no_demand(cls, fields: Any) -> Any:
        if isinstance(fields, dict) and (misplaced := fields.keys() & Demands.model_fields):
            raise ValueError(f"`{min(misplaced)}` belongs beside `detector`, not inside it")
        return fields

    @model_validator(mode="after")
    def _has_one_method(self) -> Self:
        if self.match and self.judge:
            raise ValueError("give `match` or `judge`, not both")
        return self

    @property
    def is_ordered(self) -> bool:
        return bool(self.after_step or self.before_step or self.after_last)

    @property
    def is_reply(self) -> bool:
        return bool(self.match) and all(match.action == "user" for match in self.match)


class _Described(Handwritten):
    description: str = ""
    source: str = ""  # the target's own words
    detector: Detector = Detector()


class Wording(Demands, _Described):
    """What may differ between the two sides of a `changed` step."""

    @property
    def method(self) -> Method:
        """What decides the step. Only the judge and the classifier are models."""
        if self.cycle or self.result:
            return "cycle" if self.cycle else "result"
        return "match" if self.detector.match else "judge" if self.detector.judge else "classifier"

    @property
    def evidence(self) -> Matches:
        """The detector's match. Where retries are counted, one that failed is a retry too."""
        matches = self.detector.match
        if not (self.after_failure and self.at_most):
            return matches
        open_ended = (match for match in matches if match.failed is None)
        return matches + tuple(match.model_copy(update={"failed": True}) for match in open_ended)

    @property
    def needs_model(self) -> bool:
        return self.method in ("judge", "classifier")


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
        if self.needs_model and not (self.description or self.detector.description):
            raise ValueError(f"step {self.id!r} needs a description or a match")
        wordings: list[Wording] = [self, self.head] if self.head else [self]
        for wording in wordings:
            match, judge = wording.detector.match, wording.detector.judge
            wording.check_demands(forbidden=self.forbidden, match=match, judge=judge)
            if wording.cycle and wording.detector.is_ordered:
                raise ValueError("a `cycle` has no order of its own; give that to its steps")
        return self

    @property
    def title(self) -> str:
        return self.description or self.detector.description or self.id

    def dimension_of(self, key: str) -> Dimension:
        """Where a finding counts. The key is a demand, `order`, or `done`."""
        if own := self.dimension or OWN_DIMENSIONS.get(key):
            return own
        if self.after_failure:
            return "error_handling"
        if self.conditions and key == "done":
            return "conditionality"
        if self.result:
            return "aggregation"
        is_about_order = self.cycle or (self.forbidden and self.detector.is_ordered)
        return "ordering" if is_about_order else "completeness"

    @property
    def dimensions(self) -> list[Dimension]:
        """Those that it can bear on."""
        keys = self.demands.keys() & {*OWN_DIMENSIONS, "at_least", "at_most", "cycle", "result"}
        keys |= {"done", "order"} if self.detector.is_ordered and not self.forbidden else {"done"}
        return [name for name in DIMENSIONS if name in map(self.dimension_of, keys)]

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
    prompt: Prompt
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

    def fixture(self, glob: str) -> dict[str, str]:
        """Those of its own files that match, as the agent finds them. A copy has no text here."""
        branches: dict[str, dict[str, str]] = {}
        files: dict[str, str] = {}
        for commit, branch in zip(self.git.commits, self.git.branches, strict=True):
            files = branches[branch] = branches.get(branch, files) | commit.files
        files = branches.get(self.git.checkout or "", files) | self.files
        files |= dict.fromkeys(self.copies, "")
        return {path: files[path] for path in sorted(files) if glob_matches(glob, path)}


class Scoring(Handwritten):
    threshold_promote_to_hook: float = Field(default=0.6, ge=0, le=1)
    weights: dict[Dimension, Annotated[float, Field(ge=0, le=1000)]] = {}  # 1 where not given

    def overall(self, dimensions: Mapping[Dimension, float]) -> float | None:
        """The weighted mean of the dimensions that apply."""
        weights = {name: self.weights.get(name, 1) for name in dimensions}
        total = sum(weights.values())
        return sum(dimensions[name] * weights[name] for name in weights) / total if total else None


class Exam(Handwritten):
    id: str = ""
    name: str = ""
    source_rule: str = ""
    version: str = ""
    names: tuple[str, ...] = ()  # all that the target answers to, for `match.name`
    steps: tuple[Step, ...]
    scenarios: tuple[Scenario, ...] = ()
    outcomes: tuple[Outcome, ...] = ()
    near_misses: tuple[Prompt, ...] = ()  # like the target's task, but it must not load
    needs: Needs = Needs()
    limits: Limits = Limits()
    scoring: Scoring = Scoring()

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if not self.steps:
            raise ValueError("steps: there are none")
        scenarios = [scenario.id for scenario in self.scenarios]
        _check_unique("scenario", scenarios)
        for noun, parts in (("step", self.steps), ("outcome", self.outcomes)):
            _check_unique(noun, [each.id for each in parts])
            for each in parts:
                if scenarios and (unknown := set(each.scenarios) - set(scenarios)):
                    raise ValueError(
                        f"{noun} {each.id!r} names the unknown scenario {min(unknown)!r}"
                    )
        for steps in (self.steps, self.on("head").steps):
            check_orders({step.id: _order(step) for step in steps})
            for step in steps:
                _check_items(step, steps)
                _check_fixture(step, [s for s in self.scenarios if step.applies_to(s.id)])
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
    def dimensions(self) -> list[Dimension]:
        used = {name for step in self.scored_steps for name in step.dimensions}
        return [name for name in DIMENSIONS if name in used]

    @property
    def files_read(self) -> list[str]:
        """Globs for the files, of those that the agent wrote, on which a step is decided."""
        subjects = (step.result or step.detector.judge for step in self.steps)
        return [glob_for_any(subject.file) for subject in subjects if subject and subject.file]

    def outcomes_in(self, scenario: str) -> tuple[Outcome, ...]:
        return tuple(outcome for outcome in self.outcomes if outcome.applies_to(scenario))

    @property
    def scored_scenarios(self) -> list[Scenario]:
        scored = self.scored_steps
        return [each for each in self.scenarios if any(s.applies_to(each.id) for s in scored)]


def _check_unique(noun: str, ids: list[str]) -> None:
    if twice := next((each for each in ids if ids.count(each) > 1), None):
        raise ValueError(f"the {noun} id {twice!r} is used twice")


def _order(step: Step) -> Order:
    after = step.detector.after_step + step.detector.after_last + step.after_result
    before, mentions = step.detector.before_step, step.mentioned_steps
    return Order(after, before, step.forbidden, mentions, is_cycle=bool(step.cycle))


def _check_items(step: Step, steps: tuple[Step, ...]) -> None:
    if source := step.item_source:
        other = next(each for each in steps if each.id == source)
        if other.method != "match" or other.for_each:
            raise ValueError(
                f"step {step.id!r} takes its items from {source!r}, which needs a `match` and "
                "no `for_each`"
            )


def _check_fixture(step: Step, scenarios: list[Scenario]) -> None:
    glob = step.for_each and step.for_each.files
    if not (glob or any(condition.file for condition in step.conditions)):
        return
    if not scenarios or any(scenario.repository for scenario in scenarios):
        raise ValueError(
            f"step {step.id!r} looks at the fixture's files, so it needs scenarios that list "
            "theirs, without `repository: true`"
        )
    if glob and not any(scenario.fixture(glob) for scenario in scenarios):
        raise ValueError(f"step {step.id!r}: no scenario has a file that matches {glob!r}")
