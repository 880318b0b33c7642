"""The scores and pass rates of one target."""

from collections import Counter
from statistics import fmean

from skillcomply.exam.model import Exam, Step
from skillcomply.gate.evidence import Side
from skillcomply.grading.order import UNSCORED
from skillcomply.runs.model import Graded, Paper
from skillcomply.text import commonest
from skillcomply.verdicts.result import ScenarioResult, SideResult, StepResult, Tally


def _mean(values: list[float]) -> float | None:
    return fmean(values) if values else None


def side_result(paper: Paper, side: Side, run_id: str) -> SideResult:
    """Each scenario weighs the same, however many trials the gate sent to it."""
    scenarios = []
    for scenario in paper.exam.scored_scenarios if paper.exam else ():
        trials = paper.on(side, scenario.id)
        scenarios.append(
            ScenarioResult(
                id=scenario.id,
                level=scenario.level_name,
                score=_mean([seen.score for each in trials if (seen := each.observation)]),
                trials=len(trials),
                engaged=sum(each.trial.engaged for each in trials),
            )
        )
    scores, valid = [each.score for each in scenarios if each.score is not None], paper.on(side)
    return SideResult(
        score=_mean(scores) if len(scores) == len(scenarios) else None,
        trials=len(valid),
        cached=sum(each.trial.run != run_id for each in valid),
        engaged=sum(each.trial.engaged for each in valid),
        cut_short=sum(bool(each.trace and each.trace.cut_short) for each in valid),
        not_measured=sum(each.trial.side == side and not each.grade for each in paper.trials),
        scenarios=tuple(scenarios),
    )


def step_results(paper: Paper, exam: Exam, fallen: tuple[str, ...]) -> tuple[StepResult, ...]:
    """Steps that are not `kept` come first."""
    scored, results = {step.id for step in exam.scored_steps}, []
    for step in sorted(exam.steps, key=lambda step: step.change == "kept"):
        base, head = _tally(paper.on("base"), step), _tally(paper.on("head"), step)
        results.append(
            StepResult(
                id=step.id,
                description=step.title,
                change=step.change,
                base=_mean(list(base.by_scenario.values())),
                head=_mean(list(head.by_scenario.values())),
                base_tally=base if paper.case.change else None,
                head_tally=head,
                scored=step.id in scored,
                fell=step.id in fallen,
                why=_why(paper, step),
                place=paper.case.step_places.get(step.id),
                labelled_by_model=not (step.detector.match and step.on("head").detector.match),
            )
        )
    return tuple(results)


def _tally(trials: list[Graded], step: Step) -> Tally:
    passes: dict[str, list[float]] = {}
    seen = 0
    for each in trials:
        if each.grade and (grade := each.grade.of(step.id)).status not in UNSCORED:
            passes.setdefault(each.trial.scenario, []).append(grade.status == "passed")
            seen += bool(grade.seen)
    return Tally(
        passed=int(sum(map(sum, passes.values()))),
        graded=sum(map(len, passes.values())),
        seen=seen,
        by_scenario={scenario: fmean(passes[scenario]) for scenario in sorted(passes)},
    )


def _why(paper: Paper, step: Step) -> str:
    causes: Counter[str] = Counter()
    for each in paper.on("head"):
        grade = each.grade and each.grade.of(step.id)
        if grade and grade.status not in ("passed", *UNSCORED):
            unloaded = f"{paper.case.kind} not loaded"
            causes[(grade.reason or grade.status) if each.trial.engaged else unloaded] += 1
    return "; ".join(f"{cause} in {number}" for cause, number in commonest(causes, 2))
