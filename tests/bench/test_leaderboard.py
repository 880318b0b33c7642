from itertools import product
from math import comb, prod

import pytest

from skillcomply.agents.columns import Column
from skillcomply.bench.leaderboard import standings


def board(**scores):
    return standings({Column("agent", model): each for model, each in scores.items()})


def ranks(**scores):
    return [(each.model, each.rank, each.tied) for each in board(**scores)]


def test_a_gap_needs_enough_trials_to_be_a_rank():
    assert ranks(b=[[0.5]], a=[[1]]) == [("a", 1, True), ("b", 1, True)]
    assert ranks(b=[[0.5] * 9], a=[[1] * 9]) == [("a", 1, False), ("b", 2, False)]


def test_the_rank_after_a_tie_counts_those_above():
    scores = {"a": [[1] * 20], "b": [[1] * 19 + [0.5]], "c": [[0.2] * 20]}
    assert ranks(**scores) == [("a", 1, True), ("b", 1, True), ("c", 3, False)]


def test_neighbours_that_cannot_be_told_apart_never_differ_in_rank():
    found = board(a=[[1] * 10], b=[[0.85] * 10], c=[[0.7] * 10])
    assert [(each.rank, each.ahead_of) for each in found] == [(1, (2,)), (1, ()), (1, ())]


def test_each_task_weighs_the_same():
    (only,) = board(a=[[1] * 9, [0]])
    assert only.interval[0] < only.score == 0.5 < only.interval[1]


@pytest.mark.slow
def test_how_often_equal_models_get_different_ranks():
    """Exactly, over every result of three tasks with three tosses of a coin each."""
    results = [
        (
            [[1.0] * won + [0.0] * (3 - won) for won in wins],
            prod(comb(3, won) / 8 for won in wins),
        )
        for wins in product(range(4), repeat=3)
    ]
    pairs = product(results, repeat=2)
    total = sum(p * q for (a, p), (b, q) in pairs if not board(a=a, b=b)[0].tied)
    assert total == pytest.approx(0.085, abs=0.001)
