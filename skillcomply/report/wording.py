"""Figures and sentences that every report shares. They are plain text."""

import re
from collections.abc import Sequence
from statistics import fmean

from skillcomply.exam.demands import DIMENSIONS
from skillcomply.exam.model import Step
from skillcomply.gate.evidence import LEVELS, Level
from skillcomply.runs.model import ExamOrigin, Verdict
from skillcomply.targets.model import SKILL_FILE
from skillcomply.text import count, one_line, some_of
from skillcomply.verdicts.result import (
    OutcomeTally,
    Result,
    SideResult,
    StepResult,
    Tally,
    TargetResult,
)

VERDICTS: dict[Verdict, str] = {
    "regressed": "regressed",
    "not_measured": "not measured",
    "inconclusive": "inconclusive",
    "no_regression": "no regression",
    "improved": "improved",
    "skipped": "skipped",
}
EXAM_ORIGINS: dict[ExamOrigin, str] = {
    "pinned": "pinned",
    "proposed": "proposed by this change",
    "generated": "written by a model, not pinned",
    "amended": "written by a model from base and amended for the edit, not pinned",
}
SCORE_HEADER = ("Target", *(level.capitalize() for level in LEVELS), "Overall")
DELTA_HEADER = "Δ (95% interval)"
SIMULATED = "The model is simulated: these figures say nothing about a real model."
NO_FIGURE = "–"

_MOST_LISTED = 6


def short_path(target: TargetResult) -> str:
    return target.path.removesuffix(f"/{SKILL_FILE}")


def label(target: TargetResult) -> str:
    return short_path(target) + (target.column and f" ({target.column})")


def other_side(target: TargetResult) -> str:
    return "No file" if target.control else "Base"


def verdict_of(target: TargetResult) -> str:
    if target.below_floor and target.verdict != "regressed":
        return "below the floor"
    is_scored = target.verdict == "skipped" and target.head.score is not None
    return "measured" if is_scored else VERDICTS[target.verdict]


def percent(share: float | None) -> str:
    return NO_FIGURE if share is None else f"{share:.0%}"


def fraction(tally: Tally | None) -> str:
    return f"{tally.passed}/{tally.graded}" if tally and tally.graded else NO_FIGURE


def _points(change: float) -> str:
    points = round(100 * change)
    return f"{points:+d}".replace("-", "−") if points else "0"


def is_news(target: TargetResult, step: StepResult) -> bool:
    """Every step of a new target is added, so there that says nothing."""
    return step.change != "kept" and target.change != "added"


def has_scores(target: TargetResult) -> bool:
    return target.verdict != "not_measured" and target.head.score is not None


def _level_score(side: SideResult, level: Level) -> float | None:
    scores = [s.score for s in side.scenarios if s.level == level and s.score is not None]
    return fmean(scores) if scores else None


def score_cells(target: TargetResult) -> list[str]:
    """For each level, and then overall."""

    def pair(base: float | None, head: float | None) -> str:
        if base is None or head is None:
            return percent(head)
        return f"{percent(base)[:-1]} → {percent(head)}"

    cells = []
    for level in LEVELS:
        base = _level_score(target.other, level) if target.other else None
        fell = any(s.level == level and s.id in target.fell_in for s in target.head.scenarios)
        cells.append(pair(base, _level_score(target.head, level)) + (" ▼" if fell else ""))
    return [*cells, pair(target.other.score if target.other else None, target.head.score)]


def delta_cell(target: TargetResult) -> str:
    if target.delta is None or target.interval is None:
        return NO_FIGURE
    low, high = map(_points, target.interval)
    return f"{_points(target.delta)} ({low} to {high})"


def dimension_rows(target: TargetResult) -> list[list[str]]:
    """With a header. Completeness alone would say no more than the score does."""
    head, other = target.head.dimensions, target.other.dimensions if target.other else {}
    names = [name for name in DIMENSIONS if name in head or name in other]
    if not has_scores(target) or names in ([], ["completeness"]):
        return []
    rows = [["Dimension, of 100", other_side(target), "Head", "Δ"]]
    for name in names:
        scores = (f"{side[name]:.0f}" if name in side else NO_FIGURE for side in (other, head))
        is_compared = name in head and name in other
        change = _points((head[name] - other[name]) / 100) if is_compared else NO_FIGURE
        rows.append([name.replace("_", " ").capitalize(), *scores, change])
    return rows if target.other else [[row[0], row[2]] for row in rows]


def outcome_rows(target: TargetResult) -> list[list[str]]:
    """With a header."""

    def met(tally: OutcomeTally) -> str:
        return f"{tally.passed}/{tally.checked}" if tally.checked else NO_FIGURE

    if not (has_scores(target) and target.head.outcomes):
        return []
    sides = [side.outcomes for side in (target.other, target.head) if side]
    return [["Outcome, not scored", *[other_side(target), "Head"][-len(sides) :], "Why"]] + [
        [one_line(each[-1].description, 90), *map(met, each), one_line(each[-1].why, 120)]
        for each in zip(*sides, strict=True)
    ]


def process_tables(target: TargetResult) -> list[list[list[str]]]:
    return [rows for rows in (dimension_rows(target), outcome_rows(target)) if rows]


def worth(target: TargetResult) -> str:
    """How much a verdict that does not block is worth."""
    if target.hidden_drop is None or not target.base:
        return ""
    trials = f"{target.base.trials} base and {target.head.trials} head trials"
    hides = f"a drop of up to {round(100 * target.hidden_drop)} points in one step could still hide"
    if target.verdict == "inconclusive":
        return f"After {trials}, {hides}."
    if target.smallest_visible_drop is None:
        return f"Changed text reached the model, but {trials} are too few to prove any drop."
    return (
        f"Changed text reached the model. {trials} would have shown one step falling by "
        f"{round(100 * target.smallest_visible_drop)} points; a smaller drop can hide."
    )


def loading(target: TargetResult) -> str:
    """How often the target's body reached the model, unless it always did."""
    sides = {"base": target.base if target.change != "added" else None, "head": target.head}
    tried = {name: side for name, side in sides.items() if side and side.trials}
    if all(side.engaged == side.trials for side in tried.values()):
        return ""
    counts = " and ".join(f"{s.engaged} of {s.trials} {name}" for name, s in tried.items())
    loaded = " and ".join(
        f"{percent(side.score_when_loaded)} on {name}"
        for name, side in tried.items()
        if side.score_when_loaded is not None
    )
    return f"The {target.kind} was loaded in {counts} trials." + (
        loaded and f" Once it was loaded, the agent scored {loaded}."
    )


def without_file(target: TargetResult) -> str:
    if not (target.control and has_scores(target)):
        return ""
    steps = [f"“{one_line(s.description, 60)}”" for s in target.steps if s.id in target.done_anyway]
    listed = some_of(steps, _MOST_LISTED) or "none of the steps"
    return f"Scores are with no file → with it. With no file, the agent does anyway: {listed}."


def near_misses(target: TargetResult) -> list[str]:
    tried = [each for each in target.near_misses if each.head.trials]
    fired = [each for each in tried if each.head.loaded]
    if tried and not fired:
        trials = count(sum(each.head.trials for each in tried), "trial")
        return [f"It stayed unloaded for {count(len(tried), 'near-miss prompt')}, in {trials}."]
    return [
        f"The near-miss “{one_line(each.prompt, 120)}” loaded it in {each.base.loaded} of "
        f"{each.base.trials} base and {each.head.loaded} of {each.head.trials} head trials."
        for each in fired
    ]


def remarks(target: TargetResult) -> list[str]:
    lines = [worth(target), loading(target), without_file(target), *near_misses(target)]
    return [*filter(None, lines), *surroundings(target)]


def surroundings(target: TargetResult) -> list[str]:
    beside = some_of(target.companions, _MOST_LISTED)
    lines = {"Installed with it": beside, "Unlike real use": "; ".join(target.differences)}
    return [f"{title}: {words}." for title, words in lines.items() if words]


def labeller(step: Step) -> str:
    judge = step.detector.judge
    if judge:
        return f"a model, on {judge.file or 'the answer'}"
    return "a model" if step.needs_model else f"a {step.method}"


def step_rule(step: Step) -> str:
    detector = step.detector
    orders = {
        "after": detector.after_step,
        "before": detector.before_step,
        "after the last": detector.after_last,
        "only in": step.scenarios,
    }
    kind = "forbidden" if step.forbidden else "required" if step.required else "optional"
    ordered = (f"{word} {', '.join(ids)}" for word, ids in orders.items() if ids)
    return "; ".join([kind, *ordered, *step.demand_phrases])


def dollars(amount: float) -> str:
    return "under $0.01" if 0 < amount < 0.005 else f"${amount:,.2f}"


def facts(result: Result) -> list[str]:
    setup = result.setup
    sides = [s for each in (*result.targets, *result.advice) for s in (each.other, each.head) if s]
    cached = sum(side.cached for side in sides)
    is_unmarked = setup.simulated and "simulated" not in setup.model
    head = setup.head[:7] if setup.head else "working tree"
    return [
        *([f"base {setup.base[:7]}", f"head {head}"] if setup.base else []),
        f"{setup.agent}, {setup.model}" + " (simulated)" * is_unmarked,
        count(result.new_trials, "trial") + (f" and {cached} from earlier runs" if cached else ""),
        dollars(result.dollars),
    ]


def cause_of(target: TargetResult) -> str:
    """Its reason, without the remedy that follows a failure to measure."""
    if target.verdict != "not_measured":
        return target.reason
    return re.sub(r"\.( [A-Z][^()]*)?$", "", target.reason)


def headline(result: Result) -> tuple[TargetResult | None, str]:
    """The target that decides the run, if one does, and the cause."""
    blocking = [target for target in result.targets if target.blocks]
    failing = [target for target in blocking if target.verdict != "not_measured"]
    if result.problems and not failing:
        return None, "This change breaks skillcomply's own files"
    if not result.targets:
        return None, "No skill, rule or agent definition changed"
    lead = (failing or blocking or [t for t in result.targets if t.excuse] or result.targets)[0]
    alike = [each for each in result.targets if verdict_of(each) == verdict_of(lead)]
    if len(alike) > 1 and lead.verdict in ("no_regression", "improved", "skipped") and not failing:
        return None, f"{count(len(alike), 'target')}: {verdict_of(lead)}"
    excuse = f" ({lead.excuse})" if lead.excuse else ""
    more = f" (and {count(len(alike) - 1, 'more target')})" if len(alike) > 1 else ""
    return lead, f"{verdict_of(lead)}{excuse}: {cause_of(lead)}{more}"


def summary_line(result: Result) -> str:
    lead, cause = headline(result)
    return f"{label(lead)} {cause}" if lead else cause


def by_column(targets: Sequence[TargetResult]) -> tuple[list[str], list[list[TargetResult | None]]]:
    """The columns' titles, and a row for each target. Neither, with one agent and model."""
    titles = sorted({each.column for each in targets if each.column})
    cells = {(each.path, each.column): each for each in targets}
    paths = dict.fromkeys(each.path for each in targets if each.column)
    return titles, [[cells.get((path, title)) for title in titles] for path in paths]


def column_cell(target: TargetResult | None) -> str:
    if not target:
        return NO_FIGURE
    if not has_scores(target):
        return verdict_of(target)
    return score_cells(target)[-1] + (f", {verdict_of(target)}" if target.base else "")
