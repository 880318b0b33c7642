"""The sentences that go with a target's figures. They are plain text."""

from skillcomply.report.wording import has_scores, percent
from skillcomply.text import count, one_line, some_of
from skillcomply.verdicts.result import (
    TargetResult,
)

_MOST_LISTED = 6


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


def about(target: TargetResult) -> list[str]:
    lines = [worth(target), loading(target), without_file(target), *near_misses(target)]
    return [*filter(None, lines), *surroundings(target)]


def surroundings(target: TargetResult) -> list[str]:
    beside = some_of(target.companions, _MOST_LISTED)
    lines = {"Installed with it": beside, "Unlike real use": "; ".join(target.differences)}
    return [f"{title}: {words}." for title, words in lines.items() if words]
