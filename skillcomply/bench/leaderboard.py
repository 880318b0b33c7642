"""Ranks entrants, and says so only where their scores can be told apart."""

from collections.abc import Mapping, Sequence
from itertools import product

from skillcomply.agents.columns import Column
from skillcomply.gate.interval import difference, mean
from skillcomply.verdicts.bench import Standing

Scores = Sequence[list[float]]  # of each trial, by task; the tasks are alike for all entrants


def standings(scores: Mapping[Column, Scores]) -> list[Standing]:
    """A new rank starts only where everyone above is clearly ahead of everyone below."""
    means = {column: mean(each) for column, each in scores.items()}
    order = sorted(scores, key=lambda column: (-means[column][0], column))
    ahead = {(a, b) for a, b in product(order, order) if _is_ahead(scores[a], scores[b])}
    starts = [n for n in range(len(order)) if ahead.issuperset(product(order[:n], order[n:]))]
    ranks = [1 + max(start for start in starts if start <= n) for n in range(len(order))]
    return [
        Standing(
            rank=rank,
            tied=ranks.count(rank) > 1,
            **column._asdict(),
            score=means[column][0],
            interval=means[column][1:],
            ahead_of=tuple(n for n, other in enumerate(order) if (column, other) in ahead),
        )
        for rank, column in zip(ranks, order, strict=True)
    ]


def _is_ahead(one: Scores, other: Scores) -> bool:
    _, low, _ = difference(list(zip(other, one, strict=True)))
    return low > 0
