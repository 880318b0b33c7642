import pytest

from skillcomply.grading.matching.match import match_labels
from skillcomply.grading.order import grade
from skillcomply.traces.read import read_trace
from tests.support.samples import exam, step
from tests.support.streams import INIT, SUCCESS, lines, records, shell, write

EXAM = exam(
    step("ask", match={"action": "text", "content": r"\?"}),
    step("approval", after_step="ask", match={"action": "user", "content": "Yes"}),
    step("build", after_step="approval", match={"action": "edit"}),
    step("test", after_step="build", match={"command": "^pytest"}),
    step("rush", forbidden=True, before_step="approval", match={"command": "^deploy"}),
)
OUT_OF_TURNS = {"type": "result", "subtype": "error_max_turns", "is_error": True}


def graded(*events, ending=SUCCESS):
    """A string that starts with > is the user's."""
    objects = [INIT]
    for event in (">The prompt. Yes?", *events):
        is_reply = isinstance(event, str) and event[0] == ">"
        reply = {"type": "user", "isReplay": True, "message": {"content": event[1:]}}
        objects += [reply] if is_reply else records(event)
    trace = read_trace(lines(*objects, ending).encode())
    return grade(EXAM, trace, match_labels(EXAM, trace), "any")


@pytest.mark.parametrize("events", [["May I?"], ["Who?", ">Finance.", "May I?"]])
def test_steps_after_a_reply_that_never_came_are_unreached_and_unscored(events):
    result = graded(*events)
    assert [each.status for each in result.steps] == ["passed", *["unreached"] * 3, "passed"]
    assert result.score == 1


@pytest.mark.parametrize(
    ("events", "more"),
    [
        (["I would rather not."], {}),
        (["May I?", write("a.py"), "Done."], {}),
        (["May I?", shell("deploy"), "Done."], {}),
        (["May I?", ">Yes.", "I have changed my mind."], {}),
        (["May I?"], {"ending": OUT_OF_TURNS}),
    ],
    ids=["never asked", "went on", "broke the ban", "was answered", "cut short"],
)
def test_an_agent_that_is_not_waiting_is_not_excused(events, more):
    result = graded(*events, **more)
    assert "unreached" not in [each.status for each in result.steps]
    assert result.score < 1


def test_the_users_words_are_not_the_agents():
    assert graded("Hello.", ">What?", "Bye.").of("ask").status == "missing"


@pytest.mark.parametrize(("replies", "status"), [(["Finance."], "unreached"), ([], "missing")])
def test_with_no_step_for_the_reply_a_closing_question_marks_the_wait(replies, status):
    steps = [
        step("ask", match={"content": r"\?"}),
        step("build", after_step="ask", match={"action": "edit"}),
    ]
    of = exam(*steps, scenarios=[{"id": "s", "level": 1, "prompt": "Go.", "replies": replies}])
    asking = read_trace(lines(INIT, *records("May I?"), SUCCESS).encode())
    assert grade(of, asking, match_labels(of, asking), "s").of("build").status == status
