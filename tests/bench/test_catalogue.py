import subprocess
import sys

import pytest

from skillcomply.bench.catalogue import BUNDLED, Filters, choose
from skillcomply.bench.check import check_tasks, play
from skillcomply.bench.scripts import Shell, Write, turns_of
from skillcomply.bench.task import load_task
from skillcomply.exam.demands import DIMENSIONS
from tests.support.project import cli

SMOKE = ["notice-board", "ticket-triage", "till-totals"]


def names(*arguments):
    return [task["name"] for task in cli("bench", "list", "--json", *arguments).json["tasks"]]


def test_ten_tasks_cover_every_dimension():
    tasks = cli("bench", "list", "--json").json["tasks"]
    assert [task["complexity"] for task in tasks] == ["smoke"] * 3 + ["full"] * 7
    assert {name for task in tasks for name in task["dimensions"]} == set(DIMENSIONS)


def test_a_task_meets_every_filter_by_any_of_its_values():
    assert names("--complexity", "smoke") == SMOKE
    assert names("--domain", "Files,support") == SMOKE[:2]
    assert names("--dimension", "error-handling", "--tag", "git", "--tag", "skip") == [
        "import-cycles",
        "river-gauges",
    ]
    assert names("--domain", "code", "--complexity", "smoke") == []


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["list", "--domain", "cookery"], "Choose from: code, data"),
        (["list", "till"], "till-totals"),
        (["check", "--domain", "code", "--complexity", "smoke"], "No task meets"),
    ],
)
def test_a_wrong_choice_is_explained(arguments, said):
    finished = cli("bench", *arguments)
    assert finished.code == 2
    assert said in finished.errors[0]


def test_a_named_task_is_shown_in_full():
    shown = cli("bench", "list", "till-totals").out
    assert "Closing the tills" in shown
    assert "own_call" in shown


@pytest.mark.parametrize("folder", sorted(BUNDLED.iterdir()), ids=lambda folder: folder.name)
def test_the_seed_alone_decides_the_input(folder):
    first, again, other = (load_task(folder, seed) for seed in (1, 1, 2))
    assert first == again
    assert first.exam.scenarios[0].files != other.exam.scenarios[0].files
    assert first.facts == other.facts


@pytest.mark.slow
def test_check_needs_no_key_agent_or_docker(monkeypatch):
    monkeypatch.setattr("skillcomply.agents.claude_code.find_spec", None)
    finished = cli("bench", "check", "notice-board", "--json")
    (task,) = finished.json["tasks"]
    assert finished.code == 0
    assert (task["name"], task["obedient"], task["shortcuts"]) == (
        "notice-board",
        1,
        [0.4, 0.6, 0.4],
    )


@pytest.mark.slow
def test_every_task_is_sound_and_catches_a_fault_in_each_of_its_dimensions(tmp_path):
    tasks = choose(tmp_path, [], Filters(), seed=7)
    for task, check in zip(tasks, check_tasks(tasks), strict=True):
        assert (check.obedient, check.problems) == (1, ()), task.name
        assert len(check.shortcuts) >= 2
        assert max(check.shortcuts) < 1
        lost = {name for script in check.scripts for name in script.lost}
        assert lost == set(task.facts.dimensions), task.name
        assert play(task, "does nothing", []).score <= 1 / 3, task.name


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "first"),
    [("import_cycles", "tools/test"), ("plain_language", "cat leaflet.md tools/*")],
)
def test_a_careful_agent_with_other_habits_loses_nothing(name, first):
    def restyled(call):
        if isinstance(call, Write) or not call.command.startswith("tools/"):
            return call
        return Shell(f'cd "$PWD" && sh ./{call.command} 2>&1 | tail -n 20')

    task = load_task(BUNDLED / name, 0)
    turns = [[*map(restyled, turn)] for turn in turns_of(task.scripts.obedient)]
    assert play(task, "restyled", [Shell(first), *turns, Shell(first)]).failed_steps == {}


def test_the_action_imports_none_of_it():
    code = "import sys, skillcomply.github.main, skillcomply.cli.parser; print(*sys.modules)"
    assert "skillcomply.bench" not in subprocess.check_output(
        [sys.executable, "-c", code], text=True
    )
