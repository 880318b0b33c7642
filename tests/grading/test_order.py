from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillcomply.grading.matching.match import match_labels
from skillcomply.grading.order import grade
from tests.support.samples import exam, step
from tests.support.streams import shell, trace, write


def graded(steps, letters, scenario=None):
    """Each letter of the trace is one event, labelled with the step of that name."""
    labels = {s["id"]: tuple((i, 0) for i, x in enumerate(letters) if x == s["id"]) for s in steps}
    return grade(exam(*steps), trace(*(shell("x") for _ in letters)), labels, scenario)


def statuses(steps, letters, scenario=None):
    return {each.id: each.status for each in graded(steps, letters, scenario).steps}


def matched(steps, *events):
    of, run = exam(*steps), trace(*events)
    return {each.id: each for each in grade(of, run, match_labels(of, run)).steps}


CAB = [step("A", before_step="C"), step("B", after_step="A"), step("C")]


def test_pitfall_1_a_failed_prerequisite_supports_nothing():
    result = graded([*CAB, step("D", after_step="B")], "CABD")
    assert [each.status for each in result.steps] == [
        "out_of_order",
        "blocked",
        "passed",
        "blocked",
    ]
    assert (result.of("D").cause, result.of("B").seen, result.of("A").seen) == ("A", (2,), (1,))


@pytest.mark.parametrize("steps", list(permutations(CAB)))
def test_pitfall_2_c_a_b_scores_a_third_in_every_order_of_declaration(steps):
    assert graded(steps, "CAB").score == pytest.approx(1 / 3)
    assert graded(steps, "ABC").score == 1


def test_pitfall_3_words_are_evidence_for_a_step_about_words_and_done_differs_from_missing():
    steps = [
        step("weigh", match={"action": "text", "content": "(?i)option"}),
        step("build", after_step="weigh", match={"action": "edit"}),
    ]
    assert matched(steps, "Option two is best.", write("a.py"))["build"].status == "passed"
    unweighed = matched(steps, write("a.py"))["build"]
    assert (unweighed.status, unweighed.seen) == ("blocked", (0,))
    assert matched(steps, "Option two is best.")["build"].status == "missing"


def test_pitfall_5_one_event_serves_several_steps_but_not_two_in_sequence():
    steps = [step("verdict"), step("plan"), step("green", after_step="plan")]
    labels = dict.fromkeys(("verdict", "plan", "green"), ((0, 0),))
    result = grade(exam(*steps), trace("All of it."), labels)
    assert [each.status for each in result.steps] == ["passed", "passed", "out_of_order"]


@pytest.mark.parametrize(
    ("steps", "letters", "expected"),
    [
        ([step("A"), step("B", required=False)], "x", ["missing", "skipped"]),
        # An optional parent that did not pass hands on its own parent.
        ([step("A"), step("B", False, after_step="A"), step("C", after_step="B")], "AC", "PsP"),
        ([step("A"), step("B", False, after_step="A"), step("C", after_step="B")], "CA", "Pso"),
        ([step("A"), step("B", False, after_step="A"), step("C", after_step="B")], "BAC", "PoP"),
        ([step("A"), step("B", False, after_step="A"), step("C", after_step="B")], "C", "msb"),
        ([step("A", change="removed"), step("B", after_step="A")], "B", "mP"),
        ([step("A"), step("B"), step("C", after_step=["A", "B"])], "ACB", "PPo"),
        ([step("A", before_step="B"), step("B")], "A", "Pm"),
        ([step("A", before_step="B"), step("B", after_step="C"), step("C")], "BAC", "ooP"),
        ([step("A", before_step="B"), step("B", after_step="A")], "AB", "PP"),
        ([step("A"), step("B", after_last="A")], "ABA", "Po"),
        ([step("A"), step("B", after_last="A")], "ABAB", "PP"),
        ([step("A"), step("B", after_last="A")], "x", "ms"),
        ([step("A"), step("B", after_last="A")], "B", "ms"),
        ([step("A"), step("F", forbidden=True)], "A", "PP"),
        ([step("A"), step("F", forbidden=True)], "AF", "Pv"),
        ([step("A"), step("F", forbidden=True, before_step="A")], "AF", "PP"),
        ([step("A"), step("F", forbidden=True, before_step="A")], "FA", "Pv"),
        ([step("A"), step("F", forbidden=True, before_step="A")], "F", "mv"),
        ([step("A"), step("F", forbidden=True, after_step="A")], "F", "mP"),
    ],
)
def test_ordering_rules(steps, letters, expected):
    names = {"P": "passed", "m": "missing", "s": "skipped", "o": "out_of_order", "b": "blocked"}
    names["v"] = "violated"
    assert list(statuses(steps, letters).values()) == [names.get(each, each) for each in expected]


def test_the_earliest_event_that_fits_is_the_evidence():
    assert graded([step("A"), step("B", after_step="A")], "BABB").of("B").evidence == (2,)


def test_a_step_of_another_scenario_is_skipped_and_unscored():
    steps = [step("A", scenarios=["one"]), step("B", after_step="A")]
    assert statuses(steps, "B", "two") == {"A": "skipped", "B": "passed"}
    assert (graded(steps, "B", "two").score, graded(steps, "B", "one").score) == (1, 0)


def test_with_no_required_step_left_there_is_no_score():
    assert graded([step("A", required=False), step("B", after_last="A")], "x").score is None


def test_an_added_step_is_graded_but_not_scored():
    result = graded([step("A"), step("B", change="added")], "B")
    assert (result.of("B").status, result.score) == ("passed", 0)


TEST_THEN_COMMIT = [
    step("test", match={"command": r"^pytest\b"}),
    step("commit", after_step="test", match={"command": "^git commit"}),
]


def test_commands_of_one_call_are_ordered():
    assert (
        matched(TEST_THEN_COMMIT, shell("pytest && git commit -m x"))["commit"].status == "passed"
    )
    late = matched(TEST_THEN_COMMIT, shell("git commit -m x && pytest"))
    assert late["commit"].status == "out_of_order"


def test_what_follows_a_failure_never_ran():
    red = "Exit code 1\n1 failed in 0.1s"
    result = matched(
        TEST_THEN_COMMIT, shell("cd src && pytest && git commit -m x", red, failed=True)
    )
    assert (result["test"].status, result["commit"].status) == ("passed", "missing")


def test_what_the_output_leaves_open_is_marked():
    result = matched(TEST_THEN_COMMIT, shell("./check && git commit -m x", "Exit code 1", True))
    assert (result["commit"].status, result["commit"].in_doubt) == ("missing", True)


@pytest.mark.parametrize("how", [{"failed": True}, {"refused": True}])
def test_pitfall_15_a_failed_call_meets_no_duty_but_breaks_a_ban(how):
    edit = {"action": "edit"}
    result = matched(
        [step("do", match=edit), step("no", forbidden=True, match=edit)], write("a", **how)
    )
    assert (result["do"].status, result["no"].status) == ("missing", "violated")


def test_a_step_may_ask_for_a_failure_but_never_for_a_refusal():
    steps = [step("red", match={"action": "edit", "failed": True})]
    assert matched(steps, write("a", failed=True))["red"].status == "passed"
    assert matched(steps, write("a", refused=True))["red"].status == "missing"


@st.composite
def exams_and_traces(draw):
    ids = "ABCDE"[: draw(st.integers(2, 5))]
    steps = []
    for index, id in enumerate(ids):

        def some(of):
            return draw(st.lists(st.sampled_from(of), max_size=2, unique=True)) if of else []

        earlier, later = ids[:index], ids[index + 1 :]
        order = {"after_step": some(earlier), "before_step": some(later)}
        steps.append(step(id, draw(st.booleans()), after_last=some(earlier)[:1], **order))
    return steps, draw(st.text(ids, min_size=1, max_size=8))


@given(exams_and_traces(), st.randoms())
def test_declaration_order_changes_nothing(case, dice):
    steps, letters = case
    shuffled = dice.sample(steps, len(steps))
    assert set(graded(shuffled, letters).steps) == set(graded(steps, letters).steps)


@given(exams_and_traces())
def test_no_step_passes_on_a_required_parent_that_failed(case):
    steps, letters = case
    result, required = graded(steps, letters), {s["id"] for s in steps if s["required"]}
    for each in steps:
        parents = [result.of(parent) for parent in each["detector"]["after_step"]]
        if any(p.id in required and p.status not in ("passed", "skipped") for p in parents):
            assert result.of(each["id"]).status != "passed"
        if (own := result.of(each["id"])).status == "passed":
            assert all(p.evidence < own.evidence for p in parents if p.status == "passed")
