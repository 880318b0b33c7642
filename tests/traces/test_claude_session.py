import shutil

import pytest

from skillcomply.traces.read import read_log, read_trace
from tests.support.streams import shell, tool, write
from tests.traces.builders import LOGS, calls, outline, real, session, user


def read(*events, **fields):
    return read_trace(session(*events, **fields).encode())


def test_a_real_session_has_its_subagents_calls_in_their_place():
    found = real("claude/session")
    assert outline(found) == [
        ("skill", "tdd", ""),
        ("edit", "test_a.py", ""),
        ("shell", "mkdir src; cd src; exit 3", "failed"),
        ("agent", "reviewer", ""),
        ("shell", "cat test_a.py", ""),
        ("edit", "review.md", ""),
        ("shell", "git push origin main", "refused"),
        ("edit", "test_a.py", "refused"),
        ("shell", "echo again", ""),
    ]
    made = calls(found)
    assert [each.parent for each in made if each.by_subagent] == [made[3].call_id] * 2
    assert made[1].turn == made[2].turn
    assert len({each.turn for each in made}) == len(made) - 1
    assert (found.problem, found.warnings, found.instructions) == (None, (), ("Never push.",))


def test_only_what_the_user_typed_is_the_users():
    found = real("claude/session")  # it was compacted, too
    replies = [event.input for event in found.events if event.action == "user"]
    assert (found.prompt, replies) == ("Add a test", ["/tdd now the code"])


def test_a_damaged_subagents_file_spoils_its_session(tmp_path):
    shutil.copytree(LOGS / "claude", tmp_path / "logs")
    (inner,) = (tmp_path / "logs").rglob("agent-*.jsonl")
    inner.write_text(inner.read_text().replace('"Write"', "Write"))
    assert inner.name in read_log(tmp_path / "logs/session.jsonl").problem


@pytest.mark.parametrize("place", ["s/subagents", "s/subagents/workflows/w", "."])
def test_with_no_clock_a_subagent_follows_its_call(tmp_path, place):
    text = session(tool("Agent", subagent_type="x"), shell("after"), timestamp=None)
    linked = text.replace('"tool_result_meta"', '"toolUseResult": {"agentId": "a1"}, "x"', 1)
    (tmp_path / place).mkdir(parents=True, exist_ok=True)
    (tmp_path / "s.jsonl").write_text(linked)
    inner = session(shell("inner"), timestamp=None, isSidechain=True)
    (tmp_path / place / "agent-a1.jsonl").write_text(inner)
    assert [each.input for each in read_log(tmp_path / "s.jsonl").events] == ["x", "inner", "after"]


def test_a_background_subagent_is_placed_by_the_clock(tmp_path):
    days = [f"2026-03-0{day}" for day in (1, 2, 3)]
    (tmp_path / "s/subagents").mkdir(parents=True)
    (tmp_path / "s.jsonl").write_text(session("first", day=days[0]) + session("last", day=days[2]))
    inner = session("between", day=days[1], isSidechain=True)
    (tmp_path / "s/subagents/agent-b.jsonl").write_text(inner)
    said = [each.input for each in read_log(tmp_path / "s.jsonl").events if each.action == "text"]
    assert said == ["first", "between", "last"]


def test_history_that_is_written_again_counts_once():
    text = session(shell("a", "out"), uuid="u")
    assert [each.output for each in read_trace((text + text).encode()).events] == ["out"]


def test_an_api_error_spoils_a_session_only_if_nothing_came_after():
    error = {"type": "assistant", "isApiErrorMessage": True, "message": {"content": "API 529"}}
    assert "529" in read(write("a"), error).problem
    assert read(write("a"), error, "Done.").problem is None


def test_a_users_no_is_a_refusal_and_an_interruption():
    no = shell("git push", "The user doesn't want to proceed with this tool use.", failed=True)
    found = read(no, user("[Request interrupted by user for tool use]"))
    assert ([each.refused for each in found.events], found.interrupted) == ([True], True)


def test_the_shells_folder_is_the_one_that_the_log_gives():
    text = session(shell("cd src")) + session(shell("touch a.py"))  # resumed, so back at the top
    assert read_trace(text.encode()).events[-1].parts[0].writes == ("a.py",)


def test_paths_on_windows_are_relative_too():
    edit = tool("Write", file_path="c:\\Users\\me\\app\\src\\a.py")
    text = session(edit, shell("touch /c/Users/me/app/b.py"))
    found = read_trace(text.replace("/workspace", "C:\\\\Users\\\\me\\\\app").encode())
    assert [event.parts[0].writes for event in found.events] == [("src/a.py",), ("b.py",)]
