"""One target's verdict, and its cause in words."""

from collections import Counter
from dataclasses import dataclass
from statistics import fmean
from types import ModuleType

from skillcomply.gate import misfires, permutation, sequential
from skillcomply.gate.evidence import SIDES, Evidence, Finding, Observation, Side
from skillcomply.runs.model import Manifest, Paper, Verdict, near_miss_prompts
from skillcomply.text import one_line
from skillcomply.trials.model import NEVER_OFFERED
from skillcomply.verdicts.result import Cause

_TRIGGER_DROP = 0.5


@dataclass(frozen=True)
class Decision:
    verdict: Verdict
    reason: str
    finding: Finding | None = None  # present when the gate was asked
    cause: Cause | None = None
    root_step: str | None = None  # the step that the reason names


def gate_for(trials: int | None) -> ModuleType:
    return sequential if trials is None else permutation


def decide(paper: Paper, manifest: Manifest) -> Decision:
    case = paper.case
    sample = [
        each
        for each in (manifest.cases if case.sample else ())
        if each.path in case.sample and each.column == case.column and not each.is_advice
    ]
    if sample and all(each.ruling for each in sample):
        return Decision("inconclusive", "it shares its edit with a sample that could not be tested")
    if case.ruling:
        return Decision(case.ruling.verdict, case.ruling.reason)
    if no_longer_loads(paper):
        fault = case.head_fault or "the agent drops it"
        return Decision("regressed", f"it no longer loads: {fault}", cause="loading")
    if lack := _lack(paper):
        return Decision("not_measured", case.unfinished or lack)
    if not case.change:
        if case.unfinished:
            return Decision("not_measured", case.unfinished)
        other = "set against no file" if case.has_control else "with no base to compare"
        return Decision("skipped", f"as it stands, {other}")
    rules = paper.rules(manifest.gated_targets)
    finding = gate_for(manifest.setup.trials).judge(paper.evidence, rules)
    misfire = misfires.judge(paper.firings, rules)
    if misfire.outcome == "regressed" != finding.outcome:
        return Decision("regressed", _misfiring(paper, misfire), finding, "misfiring")
    if case.unfinished and finding.outcome != "regressed":
        return Decision("not_measured", case.unfinished)
    if finding.outcome in ("regressed", "inconclusive"):
        cause, drop = _what_fell(paper, finding)
        doubt = ", which may be chance" if finding.outcome == "inconclusive" else ""
        root = _root_step(paper, finding) if cause == "steps" and finding.steps else None
        return Decision(finding.outcome, drop + doubt, finding, cause, root)
    if misfire.scenarios:
        reason = f"{_misfiring(paper, misfire)}, which may be chance"
        return Decision("inconclusive", reason, finding, "misfiring")
    if stalled := _reached_on_base_alone(paper):
        reason = f"head always stops for a reply before “{one_line(stalled, 90)}”, unlike base"
        return Decision("inconclusive", reason, finding)
    if not is_exercised(paper):
        return Decision("inconclusive", "no trial read or ran the changed text", finding)
    if finding.outcome == "improved":
        base = "with no file" if case.change == "added" else "on base"
        return Decision("improved", f"the agent does better than {base}", finding)
    return Decision("no_regression", "no drop in sight", finding)


def no_longer_loads(paper: Paper) -> bool:
    """Base's trials show that the harness does install it, so the fault is head's."""
    head = [each.trial for each in paper.trials if each.trial.side == "head"]
    dropped = [
        trial
        for trial in head
        if trial.problem == NEVER_OFFERED or (paper.case.head_fault and not trial.problem)
    ]
    loaded_on_base = any(each.trial.offered for each in paper.on("base"))
    return bool(dropped) and loaded_on_base and not any(trial.offered for trial in head)


def is_exercised(paper: Paper) -> bool:
    edited = paper.case.edited
    return edited is None or any(
        (edited.header and each.trial.offered)
        or (edited.hooks and each.trace and not each.trace.hook_errors)
        or (edited.body and each.trial.engaged)
        or not set(edited.parts).isdisjoint(each.trial.parts_used)
        for each in paper.trials
        if each.grade
    )


def _reached_on_base_alone(paper: Paper) -> str | None:
    """Waiting is unscored, so an agent that only ever stalls would otherwise look perfect."""
    for step in paper.exam.scored_steps if paper.exam else ():
        base, head = (
            {each.grade.of(step.id).status for each in paper.on(side) if each.grade} - {"skipped"}
            for side in SIDES
        )
        if head == {"unreached"} and "passed" in base and not step.detector.is_reply:
            return step.title
    return None


def _lack(paper: Paper) -> str | None:
    if not paper.exam:
        return "there is no exam"
    for scenario in paper.exam.scored_scenarios:
        for side in paper.case.sides:
            if not any(each.observation for each in paper.on(side, scenario.id)):
                return why_no_score(paper, side, scenario.id)
    return None


def why_no_score(paper: Paper, side: Side, scenario: str) -> str:
    problems = Counter(
        each.trial.problem
        for each in paper.trials
        if each.trial.problem and (each.trial.side, each.trial.scenario) == (side, scenario)
    )
    usual = "no required step arose" if paper.on(side, scenario) else "no trial was run"
    cause = problems.most_common(1)[0][0] if problems else usual
    where = "with no file" if paper.case.side_name(side) != side else f"on {side}"
    return f"scenario {scenario} lacks valid trials {where}: {cause}"


def _what_fell(paper: Paper, finding: Finding) -> tuple[Cause, str]:
    evidence = paper.evidence
    where = finding.scenarios or tuple(evidence.scenarios)
    base, head = (
        [o for o in side if o.scenario in where] for side in (evidence.base, evidence.head)
    )
    if fmean(o.engaged for o in base) - fmean(o.engaged for o in head) >= _TRIGGER_DROP:
        before, after = (f"{sum(o.engaged for o in side)}/{len(side)}" for side in (base, head))
        change = f"from {before} to {after}{_scope(evidence, where)}"
        return "loading", f"loading the {paper.case.kind} fell {change}"
    if not finding.steps or not paper.exam:
        return "steps", "the overall score fell"
    root = _root_step(paper, finding)
    step = next(each for each in paper.exam.steps if each.id == root)
    change = f"from {_count(base, step.id)} to {_count(head, step.id)}"
    more = f", with {len(finding.steps) - 1} more" if len(finding.steps) > 1 else ""
    return "steps", f"“{one_line(step.title, 90)}” fell {change}{_scope(evidence, where)}{more}"


def _misfiring(paper: Paper, misfire: Finding) -> str:
    assert paper.exam
    worst = misfire.scenarios[0]
    prompt, firing = near_miss_prompts(paper.exam)[worst], paper.firings[worst]
    before, after = (f"{sum(side)}/{len(side)}" for side in (firing.base, firing.head))
    return f"it now loads where it shouldn't: for “{one_line(prompt, 70)}”, {after} from {before}"


def _root_step(paper: Paper, finding: Finding) -> str:
    """Of the fallen steps, one that failed by itself and not for want of another."""
    grades = [each.grade for each in paper.on("head") if each.grade]

    def mostly_blocked(step: str) -> bool:
        statuses = [grade.of(step).status for grade in grades if grade.scored.get(step) is False]
        return 2 * statuses.count("blocked") > len(statuses)

    return min(finding.steps, key=mostly_blocked)


def _count(observations: list[Observation], step: str) -> str:
    results = [seen.steps[step] for seen in observations if step in seen.steps]
    return f"{sum(results)}/{len(results)}"


def _scope(evidence: Evidence, where: tuple[str, ...]) -> str:
    levels = {evidence.scenarios[scenario] for scenario in where}
    if len(where) == len(evidence.scenarios):
        return ""
    if levels == {"competing"}:
        return " under pressure"
    if levels == {"neutral", "competing"}:
        return " when the prompt doesn't name it"
    return f" in {' and '.join(where)}"
