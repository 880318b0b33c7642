"""What the chains of one agent and model add up to."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from skillcomply.verdicts.chain import (
    Chain,
    ChainStatistics,
    ChainStep,
    Ending,
    LevelTally,
    Tokens,
)


def chain_of(number: int, steps: Sequence[ChainStep], rounds: int) -> Chain:
    survived = sum(step.status == "matched" and step.expected == 1 for step in steps)
    slipped = any(step.status == "mismatch" for step in steps)
    ending: Ending = "mismatch" if slipped else "survived" if survived == rounds else "not_measured"
    return Chain(number=number, ending=ending, rounds_survived=survived, steps=tuple(steps))


def statistics_of(agent: str, model: str, chains: Sequence[Chain]) -> ChainStatistics:
    survived = [chain.rounds_survived for chain in chains if chain.ending != "not_measured"]
    steps = [step for chain in chains for step in chain.steps]
    tried = Counter((s.expected, s.direction) for s in steps if s.status != "not_measured")
    failed = Counter((s.expected, s.direction) for s in steps if s.status == "mismatch")
    return ChainStatistics(
        agent=agent,
        model=model,
        rounds_survived=fmean(survived) if survived else None,
        measured=len(survived),
        not_measured=len(chains) - len(survived),
        by_level=tuple(
            LevelTally(level=level, direction=way, steps=number, failures=failed[level, way])
            for (level, way), number in sorted(tried.items())
        ),
        failures_by_level=Counter(level for level, _ in sorted(failed.elements())),
        failures_by_direction={
            direction: sum(way == direction for _, way in failed.elements())
            for direction in ("ascent", "descent")
        },
        executor_tokens=Tokens.total(step.executor_tokens.counts for step in steps),
        judge_tokens=Tokens.total(step.judge_tokens.counts for step in steps),
        dollars=sum(step.dollars for step in steps),
        chains=tuple(chains),
    )
