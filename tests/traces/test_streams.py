"""Gemini's and opencode's streams, and other people's real logs."""

import json
import re

from skillcomply.traces.read import read_log
from tests.support.samples import SHARED, needs_shared
from tests.traces.builders import LOGS, calls, outline, read, real

PUBLIC = SHARED / "traces/public"


def records_of(name):
    return [json.loads(line) for line in (LOGS / f"streams/{name}.jsonl").read_text().splitlines()]


def test_gemini_calls_a_failed_command_a_success_so_its_status_is_unknown():
    shells = [each for each in real("streams/gemini-basic").events if each.action == "shell"]
    assert [(e.status_known, e.failed) for e in shells] == [(False, False)] * 2 + [(True, True)]


def test_geminis_turns_refusals_and_endings():
    turns = [each.turn for each in calls(real("streams/gemini-parallel"))]
    assert turns[0] == turns[1] == turns[2] != turns[3]
    assert outline(real("streams/gemini-hook-block")) == [("edit", "a.py", "refused")]
    limited = real("streams/gemini-max-turns")
    assert (limited.problem, limited.cut_short) == (None, "turns")
    assert "authentication" in real("streams/gemini-error-401").problem


def test_pitfall_22_geminis_text_under_another_key_is_not_lost_in_silence():
    drifted = json.loads(json.dumps(records_of("gemini-basic")).replace('"content"', '"text"'))
    assert "passed over" in read(*drifted).warnings[0]


def test_opencodes_calls_are_in_the_order_issued_and_not_the_order_ended():
    found = real("streams/opencode-basic")
    assert outline(found) == [
        ("edit", "calc.py", ""),
        ("shell", "echo no; exit 3", "failed"),
        ("edit", "calc.py", ""),
        ("shell", "sleep 1; cat calc.py", ""),
        ("shell", "echo b", ""),
    ]
    assert [each.turn for each in calls(found)] == [0, 1, 2, 3, 3]
    assert outline(real("streams/opencode-subagent")) == [("agent", "xrev", "")]


def test_opencodes_endings():
    assert real("streams/opencode-basic").problem is None
    assert "401" in real("streams/opencode-error-401").problem
    assert "incomplete" in read(*records_of("opencode-basic")[:4]).problem


@needs_shared
def test_each_public_log_gives_the_calls_that_its_readme_lists():
    listed = dict(re.findall(r"^\| `(.+?)` \| (\d+) \|", (PUBLIC / "README.md").read_text(), re.M))
    assert len(listed) == len(list(PUBLIC.glob("*/*.json*")))
    runs = {}
    for name, number in listed.items():
        found = read_log(PUBLIC / name)
        assert (found.format, len(calls(found))) == (name.split("/")[0], int(number))
        assert (found.problem is None) if int(number) else ("no tool calls" in found.problem)
        facts = [(e.tool, e.parts, e.output, e.failed) for e in found.events]
        assert runs.setdefault((PUBLIC / name).stem, facts) == facts, name


@needs_shared
def test_the_public_rollout_is_red_and_then_green():
    found = read_log(PUBLIC / "codex-rollout/tdd-calculator.jsonl")
    assert [each.failed for each in calls(found) if "vitest run" in each.input] == [True, False]


@needs_shared
def test_each_captured_stream_gives_events_or_names_its_fault():
    for path in (SHARED / "traces/captured").glob("*.jsonl"):
        found = read_log(path)
        is_broken = bool(re.search(r"error-\d|nokey|budget", path.name))
        assert found.format.startswith(path.name.split("-")[0])
        assert (bool(found.problem), found.warnings) == (is_broken, ()), path.name
