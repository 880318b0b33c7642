"""Which verdicts block."""

from collections.abc import Iterable, Set

from skillcomply.config import Policy
from skillcomply.errors import EXIT_BAD_INPUT, EXIT_GATE_FAILED, EXIT_NOT_MEASURED, EXIT_PASSED
from skillcomply.runs.model import Acceptance
from skillcomply.verdicts.result import TargetResult

_ROUNDING = 1e-9


def apply_policy(
    target: TargetResult, policy: Policy, critical: Set[str], acceptance: Acceptance | None
) -> TargetResult:
    score, floor, verdict = target.head.score, policy.floor, target.verdict
    is_scored = score is not None and verdict != "not_measured"
    below_floor = is_scored and floor is not None and (score or 0) < floor - _ROUNDING
    critical_fell = any(step.fell and step.id in critical for step in target.steps)
    reason = target.reason
    if below_floor and verdict != "regressed":
        reason = f"head scores {score:.0%}, below the floor of {floor:.0%}"
    elif critical_fell and verdict == "inconclusive":
        reason += ", but the step is critical"
    would_block = (
        below_floor
        or verdict == "regressed"
        or (verdict == "not_measured" and policy.not_measured == "block")
        or (verdict == "inconclusive" and (critical_fell or policy.inconclusive == "block"))
    )
    excuse = None
    if would_block and (acceptance or policy.advisory):
        excuse = "accepted" if acceptance else "advisory"
    return target.model_copy(
        update={
            "reason": reason,
            "below_floor": below_floor,
            "blocks": would_block and not excuse,
            "excuse": excuse,
            "accepted": acceptance if would_block else None,
        }
    )


def exit_code(targets: Iterable[TargetResult], has_broken_files: bool) -> int:
    blocking = {target.verdict for target in targets if target.blocks}
    if blocking - {"not_measured"}:
        return EXIT_GATE_FAILED
    if has_broken_files:
        return EXIT_BAD_INPUT
    return EXIT_NOT_MEASURED if blocking else EXIT_PASSED
