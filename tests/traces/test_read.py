import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillcomply.errors import InputError
from skillcomply.traces.read import read_trace
from tests.support.samples import ROOT
from tests.support.streams import INIT, SUCCESS, lines, records, shell, stream, trace, write

NOTICE = {"type": "rate_limit_event", "rate_limit_info": {"status": "allowed"}}


def captured(name):
    return read_trace((ROOT / "tests/data/claude" / f"{name}.jsonl").read_bytes())


def test_results_are_joined_to_calls_in_the_order_issued():
    first, first_result, second, second_result = records(shell("a", "one"), shell("b", "two"))
    found = read_trace(lines(INIT, first, second, second_result, first_result, SUCCESS).encode())
    assert [(event.input, event.output) for event in found.events] == [("a", "one"), ("b", "two")]


def test_a_real_stream_gives_its_calls_with_paths_in_the_workspace():
    found = captured("basic")
    assert (found.format, found.problem) == ("claude-stream", None)
    assert {"edit", "shell", "text"} <= {event.action for event in found.events}
    written = [path for event in found.events for path in event.parts[0].writes]
    assert written and not any(path.startswith("/") for path in written)


@pytest.mark.parametrize("name", ["hook-block", "permission-denied"])
def test_a_refused_call_is_marked(name):
    assert any(event.refused and event.failed for event in captured(name).events)


def test_pitfall_17_the_turn_limit_is_graded_and_marked():
    found = captured("max-turns")
    assert (found.problem, found.cut_short) == (None, "turns")
    assert found.events


@pytest.mark.parametrize("status", [401, 529])
def test_pitfall_19_an_api_error_called_success_is_a_problem(status):
    found = captured(f"error-{status}")
    assert str(status) in found.problem
    assert found.events == ()


def test_pitfall_19_a_good_answer_may_speak_of_errors():
    ending = {**SUCCESS, "result": "API Error: 401 unauthorized"}
    assert read_trace(stream("401 unauthorized", ending=ending).encode()).problem is None
    assert captured("error-recover").problem is None


def test_pitfall_20_the_last_result_decides():
    error = {**SUCCESS, "is_error": True, "api_error_status": 500}
    late = lines(INIT, *records(write("a")), SUCCESS, *records(write("b")), error)
    assert "500" in read_trace(late.encode()).problem
    background = captured("subagent-background")
    assert background.problem is None
    assert any(event.by_subagent for event in background.events)


def test_pitfall_21_a_notice_between_or_inside_lines_loses_nothing():
    call, result = map(json.dumps, records(write("a")))
    inside = f"{call[:30]}{json.dumps(NOTICE)}\n{call[30:]}\n{result}\n"
    found = read_trace((lines(INIT, NOTICE, {"type": "new"}) + inside + lines(SUCCESS)).encode())
    assert (found.problem, found.events) == (None, trace(write("a")).events)


def test_pitfall_21_an_unreadable_line_makes_the_trace_incomplete():
    damaged = stream(write("a"), write("b")).replace('"toolu_1", "name"', '"toolu_1" "name"')
    assert "incomplete: 1 line" in read_trace(damaged.encode()).problem


@pytest.mark.parametrize("text", ["", "\n", "hello", '{"type": "message", "content": "hi"}', "[]"])
def test_pitfall_22_nothing_parsed_is_an_error(text):
    with pytest.raises(InputError, match="stream-json"):
        read_trace(text.encode())


@pytest.mark.parametrize("objects", [[INIT, SUCCESS], [INIT, *records(write("a"))]])
def test_pitfall_22_no_events_or_no_ending_is_a_problem(objects):
    assert read_trace(lines(*objects).encode()).problem


def test_a_block_of_an_unknown_kind_is_not_dropped_in_silence():
    drifted = stream("Hi.", write("a")).replace('"tool_use"', '"tool_call"')
    assert read_trace(drifted.encode()).warnings == ("'tool_call' blocks were passed over",)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_a_trace_reads_the_same_however_it_was_saved(encoding):
    text = stream("café", write("a")).replace("\\u00e9", "é")
    assert read_trace(text.replace("\n", "\r\n").encode(encoding)) == read_trace(text.encode())


SHELL_WORDS = "a cd git > >> < << <<< | && || ; & ( ) { } $( ` ' \" \\ \n E if then fi bash -c é"


@given(st.lists(st.sampled_from(SHELL_WORDS.split(" ")), max_size=12), st.booleans())
def test_any_shell_text_gives_an_event(words, failed):
    (event,) = trace(shell(" ".join(words), failed=failed)).events
    assert event.parts


JSON = st.recursive(
    st.none()
    | st.integers(0, 1)
    | st.sampled_from(["assistant", "user", "tool_use", "Bash", "text"]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(
            st.sampled_from(["type", "message", "content", "name", "input", "id", "text"]), inner
        )
    ),
    max_leaves=10,
)


@given(st.lists(JSON, max_size=3))
def test_records_of_any_shape_leave_the_good_ones_readable(odd):
    assert read_trace(lines(INIT, *records("Hi."), *odd, SUCCESS).encode()).events[0].input == "Hi."
