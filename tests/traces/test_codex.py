import json

import pytest

from tests.traces.builders import LOGS, calls, codex_call, outline, read, real, rollout, script

SKILL = ".agents/skills/tdd/SKILL.md"


def loaded(trace):
    return [name for e in trace.events for p in e.parts if "skill" in p.actions for name in p.names]


def test_the_stream_gives_commands_without_their_login_shell():
    assert outline(real("streams/codex-basic")) == [
        ("edit", "/workspace/calc.py", ""),
        ("shell", "echo no >&2; exit 3", "failed"),
        ("edit", "/workspace/calc.py", ""),
        ("shell", "cat calc.py", ""),
    ]


def test_pitfall_22_an_error_item_is_a_warning_but_a_failed_or_open_turn_is_not():
    assert real("streams/codex-basic").problem is None
    assert "429" in real("streams/codex-error-429").problem
    records = map(json.loads, (LOGS / "streams/codex-basic.jsonl").read_text().splitlines()[:-1])
    assert "incomplete" in read(*records).problem


def test_a_real_rollout_has_what_the_stream_leaves_out():
    found = real("codex/rollout-tools")
    assert outline(found)[1:5] == [
        ("shell", "echo no; exit 3", "failed"),
        ("edit", "a.py", ""),
        ("edit", "no.py", "failed"),
        ("other", "{}", "refused"),
    ]
    made = calls(found)
    assert (made[1].output, made[2].parts[0].content) == ("no\n", "x = 1\n")
    assert made[0].turn == made[1].turn != made[2].turn
    assert [(e.input, e.parent) for e in made if e.by_subagent] == [("echo inner", made[5].call_id)]
    assert (found.prompt, found.warnings) == ("Use $tdd to add a test", ())
    assert "user" not in {event.action for event in found.events}


@pytest.mark.parametrize("logs_what_ran", [True, False])
def test_pitfall_16_each_call_within_a_script_is_an_event(logs_what_ran):
    records = map(json.loads, (LOGS / "codex/rollout-scripts.jsonl").read_text().splitlines())
    found = read(*(each for each in records if logs_what_ran or each["type"] != "event_msg"))
    assert [(action, text) for action, text, _ in outline(found)] == [
        ("shell", f"cat {SKILL}"),
        ("edit", "a.py"),
        ("shell", "echo no; exit 3"),
        ("shell", "touch a.txt"),
        ("shell", "touch b.txt"),
        ("edit", "no.py"),  # it failed, so the script's next command never ran
    ]
    assert (loaded(found), calls(found)[-1].failed) == (["tdd"], True)
    assert calls(found)[2].failed == calls(found)[2].status_known == logs_what_ran


@pytest.mark.parametrize(
    ("command", "skills"),
    [
        (f"cat {SKILL}", ["tdd"]),
        (f"pwd && sed -n '1,200p' {SKILL}", ["tdd"]),
        ("cd .agents/skills/tdd && head SKILL.md", ["tdd"]),
        (f"echo x > {SKILL}", []),
        (f"sed -i s/a/b/ {SKILL}", []),
        (f"cat > {SKILL} <<E\nx\nE", []),
        (f"echo cat {SKILL}", []),
    ],
)
def test_pitfall_16_reading_a_skill_loads_it_and_writing_it_does_not(command, skills):
    in_script = script(f"await tools.exec_command({{cmd: {json.dumps(command)}}})")
    assert loaded(rollout(in_script)) == skills
    assert loaded(rollout(codex_call("exec_command", "", cmd=command))) == skills


def test_pitfall_16_in_the_stream():
    assert loaded(real("streams/codex-skill")) == ["xtdd"]


@pytest.mark.parametrize(
    ("text", "commands"),
    [
        ("// tools.exec_command({cmd: 'no'})\ntools.exec_command({'cmd': 'a\\tb'})", ["a\tb"]),
        ("const cmd = 'git ' + `push`; tools.exec_command({cmd})", ["git push"]),
        ("await Promise.all(['a', 'b'].map(c => tools.exec_command({cmd: c})))", ["a", "b"]),
        ("tools.exec_command({cmd: 'echo \\ud83d\\ude00 \\u00e9a'})", ["echo 😀 éa"]),
        ("text('tools.exec_command({cmd: \"no\"})')", []),
    ],
)
def test_a_script_is_read_by_its_grammar(text, commands):
    assert [e.input for e in rollout(script(text)).events if e.action == "shell"] == commands


def test_results_that_a_script_prints_go_to_their_commands():
    text = "for (const cmd of ['a', 'b']) text(await tools.exec_command({cmd}))"
    printed = [json.dumps({"exit_code": code, "output": f"said {code}"}) for code in (1, 0)]
    found = rollout(script(text, *printed))
    assert [(e.failed, e.output) for e in found.events] == [(True, "said 1"), (False, "said 0")]


def test_an_exit_code_that_arrives_later_belongs_to_the_command():
    running = "Wall time: 1.0 seconds\nProcess running with session ID 7\nOutput:\nRUN\n"
    ended = "Wall time: 0.1 seconds\nProcess exited with code 1\nOutput:\n1 failed"
    started = codex_call("exec_command", running, cmd="pytest && git commit")
    test, poll = rollout(started, codex_call("write_stdin", ended, session_id=7)).events
    assert (test.failed, test.output, poll.failed) == (True, "RUN\n1 failed", False)
    assert [part.ran for part in test.parts] == [True, False]


@pytest.mark.parametrize(
    ("output", "state"),
    [
        ('{"output": "x", "metadata": {"exit_code": 2}}', "failed"),
        ("Exit code: 0\nWall time: 0 seconds\nOutput:\nExit code: 1", ""),
        ("exec command rejected by user", "refused"),
        ("Command blocked by PreToolUse hook: no", "refused"),
    ],
)
def test_the_results_of_earlier_versions(output, state):
    found = rollout(codex_call("shell", output, command=["bash", "-lc", "make"]))
    assert outline(found) == [("shell", "make", state)]
