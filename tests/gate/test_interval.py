import pytest

from skillcomply.gate.interval import change, hidden_drop, side_score
from tests.gate.builders import everywhere, evidence, trial


def test_extra_trials_give_a_scenario_no_extra_weight():
    assert side_score([trial("s", "11"), *[trial("c", "10")] * 9]) == 0.75


def test_identical_trials_leave_doubt_that_shrinks():
    few, many = (change(evidence(everywhere("11") * n, everywhere("11") * n)) for n in (1, 10))
    assert few[0] == many[0] == 0
    assert few[1] < many[1] < 0 < many[2] < few[2]


@pytest.mark.parametrize("trials", [1, 3, 50])
def test_the_interval_holds_the_change_and_stays_in_range(trials):
    delta, low, high = change(evidence(everywhere("11") * trials, everywhere("00") * trials))
    assert -1 == low == delta < high <= 1


def test_the_hidden_drop_is_that_of_the_worst_step():
    base = everywhere("11") * 10
    assert 0 < hidden_drop(evidence(base, base)) < 0.15
    assert 0.5 < hidden_drop(evidence(base, everywhere("11", "10") * 5)) < 0.7


def test_any_drop_can_hide_when_no_step_was_graded_on_both_sides():
    assert hidden_drop(evidence(everywhere("1-"), everywhere("-1"))) == 1
