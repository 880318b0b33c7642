import json

import pytest

from skillcomply.traces.read import read_log, read_trace
from tests.support.project import cli
from tests.support.streams import shell, stream
from tests.traces.builders import SAMPLES, outline


def step(*commands, message="", results=None, **fields):
    issued = [
        {"tool_call_id": each, "function_name": "bash_command", "arguments": {"keystrokes": each}}
        for each in commands
    ]
    answers = [{"source_call_id": each, "content": "ok"} for each in commands]
    observation = {"results": answers if results is None else results}
    own = {"message": message, "tool_calls": issued, "observation": observation}
    return {"step_id": 1, "source": "agent", **own, **fields}


def trajectory(*steps, **fields):
    agent = {"name": "terminus", "version": "2"}
    return {"schema_version": "ATIF-v1.8", "agent": agent, "steps": steps, **fields}


def read(document, **style):
    return read_trace(json.dumps(document, **style).encode())


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.stem)
def test_what_is_written_reads_back_the_same(path):
    written, original = cli("trace", path, "--atif"), read_log(path)
    again = read_trace(written.out.encode())
    unnamed = {"format", "version", "parent_session"}
    assert again.events == original.events
    assert again.model_dump(exclude={"events", *unnamed}) == original.model_dump(
        exclude={"events", *unnamed}
    )
    steps = written.json["steps"]
    assert [each["step_id"] for each in steps] == list(range(1, len(steps) + 1))


def test_a_key_in_a_log_is_not_written_out(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", key := "sk-in-a-log-0123456789")
    (tmp_path / "t").write_text(stream(shell("env", f"OPENAI_API_KEY={key}")))
    for flag in ("--atif", "--json"):
        assert "OPENAI_API_KEY=[redacted]" in cli("trace", tmp_path / "t", flag).out


@pytest.mark.parametrize("style", [{}, {"indent": 2}, {"sort_keys": True}])
def test_a_trajectory_reads_the_same_in_any_layout(style):
    parts = [{"type": "text", "text": "Hi."}, {"type": "image", "source": {}}]
    found = read(trajectory(step("a", "b", message=parts), step("c")), **style)
    assert [(e.input, e.turn) for e in found.events] == [("Hi.", 0), ("a", 0), ("b", 0), ("c", 1)]
    assert (found.format, found.problem, found.events[1].status_known) == ("atif", None, False)


def test_an_embedded_subagent_follows_the_call_that_refers_to_it():
    refers = [{"source_call_id": "a", "subagent_trajectory_ref": [{"trajectory_id": "t"}]}]
    inner = trajectory(step("inner"), trajectory_id="t")
    found = read(trajectory(step("a", results=refers), step("b"), subagent_trajectories=[inner]))
    assert [(e.input, e.parent) for e in found.events] == [("a", None), ("inner", "a"), ("b", None)]
    assert "not in this file" in read(trajectory(step("a", results=refers))).warnings[0]


def test_error_flags_are_read_and_copied_context_is_not():
    failed = [{"source_call_id": "a", "content": "", "extra": {"is_error": True}}]
    found = read(trajectory(step("old", is_copied_context=True), step("a", results=failed)))
    assert outline(found) == [("shell", "a", "failed")]


def test_with_no_calls_or_no_end_there_is_nothing_to_grade():
    assert "no tool calls" in read(trajectory(step(message="I ran the tests."))).problem
    cut = json.dumps(trajectory(step("a"), step("b")), indent=1)[:-40]
    assert "incomplete: its JSON breaks at line" in read_trace(cut.encode()).problem


def test_a_step_of_an_unknown_source_is_not_dropped_in_silence():
    assert "'assistant'" in read(trajectory(step("a"), step("b", source="assistant"))).problem
