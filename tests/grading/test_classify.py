import json

import pytest

from skillcomply.errors import MeasurementError
from skillcomply.grading.classify import classify, label_questions
from tests.support.model import ScriptedModel
from tests.support.samples import exam, step
from tests.support.streams import shell, trace

EXAM = exam(step("red"), step("green"), step("edit", match={"action": "edit"}))
TRACE = trace(shell("cd a && pytest"), "I ran it.", shell("pytest"))


def labels(model, of=TRACE):
    return classify(model, label_questions(EXAM, of), of)


def test_steps_with_a_match_cost_no_question():
    assert label_questions(exam(step("edit", match={"action": "edit"})), TRACE) == []
    (question,) = label_questions(EXAM, TRACE)
    assert [each["id"] for each in question.material["steps"]] == ["red", "green"]


@pytest.mark.parametrize("label", [-1, 3, [0, 2], True, "0", 1.5, [], [0, 0, 0]])
def test_pitfall_6_an_impossible_event_is_rejected_with_the_reason(label):
    model = ScriptedModel({"red": [label]}, {"red": [[0, 1]], "green": [2]})
    assert labels(model) == {"red": ((0, 1),), "green": ((2, 0),)}
    assert model.turns[-1].startswith("Rejected: ")


def test_pitfall_7_the_last_whole_object_in_prose_is_the_answer():
    said = 'Say {"note": {"red": [1]}} first {oops}. Then:\n```json\n{"red": [0]}\n```'
    assert labels(ScriptedModel(said))["red"] == ((0, 0),)


@pytest.mark.parametrize("said", ["No idea.", '{"a": {"red": [0]}, "b": [', {"blue": [0]}, ""])
def test_pitfall_7_no_valid_answer_is_no_measurement(said):
    with pytest.raises(MeasurementError, match="did not give valid labels"):
        labels(ScriptedModel(said))


def test_pitfall_7_an_empty_mapping_is_a_true_zero():
    assert labels(ScriptedModel({})) == {"red": (), "green": ()}


def test_the_model_reads_the_end_of_long_output():
    model = ScriptedModel({})
    labels(model, trace(shell("pytest", "." * 100_000 + "\n3 failed")))
    assert json.loads(model.turns[0])["events"][0]["output"].endswith("3 failed")


def test_a_long_trace_is_shown_whole_in_windows():
    long = trace(*(shell("pytest", "x" * 3000) for _ in range(120)))
    windows = [question.material["events"] for question in label_questions(EXAM, long)]
    assert len(windows) > 1
    assert [event["index"] for window in windows for event in window] == list(range(120))
    answers = [{"red": [window[0]["index"]]} for window in windows]
    assert len(labels(ScriptedModel(*answers), long)["red"]) == len(windows)
