"""Past a limit there is a clear refusal, within a cap on memory and on CPU time."""

import difflib
import json
import os
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillcomply.errors import InputError
from skillcomply.exam.pins import parse_exam
from skillcomply.targets.linediff import LineDiff
from tests.support.project import Link, cli
from tests.support.samples import RULE, SETTINGS, SKILL_PATH, skill

MB = 2**20
BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 40))
LONG = "".join(f"Line {n}.\n" for n in range(24_000))


def capped(*arguments):
    """The system ends it at 1 GB, or after 20 seconds of CPU time."""
    shell = ["sh", "-c", 'ulimit -v 1000000; ulimit -t 20; exec "$@"', "sh"]
    command = [*shell, sys.executable, "-m", "skillcomply", *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=300)


def test_each_target_is_refused_by_itself(project):
    links = {f"skills/links/{n}/{m}": Link(f"../{m}") for n in range(25) for m in range(25)}
    refused = {
        "skills/aliases/SKILL.md": (skill("A.", header=BOMB), "more than 10,000 values"),
        "skills/itself/SKILL.md": (skill("A.", header="a: &a [*a]\n"), "more than 10,000 values"),
        "skills/deep/SKILL.md": (skill("A.", header=f"a: {'[' * 9000}\n"), "64 levels"),
        "skills/header/SKILL.md": (skill("A.", description="a" * MB), "longer than 64 KB"),
        "skills/line/SKILL.md": (skill("a" * 3 * MB), "limit of 2 MB"),
        "skills/lines/SKILL.md": (skill("\n" * MB), "50,000 lines"),
        "skills/links/SKILL.md": (skill("A."), "more than 10,000 files"),
        "skills/data/SKILL.md": (skill("B."), "limit of 100 MB"),
        ".gemini/commands/a.toml": ("a." * 50_000 + "a = 1", "64 levels"),
        "AGENTS.md": (" ".join(f"@{n}" for n in range(11_000)), "10,000 @ names"),
    }
    files = {path: content for path, (content, _) in refused.items()}
    project.commit({})
    project.write(files | links | {"skills/data/model.bin": "", "CLAUDE.md": RULE})
    os.truncate("skills/data/model.bin", 4000 * MB)  # sparse
    done = capped("diff", "--base", "main", "--dry-run", "--json")
    found = {each["path"]: each for each in json.loads(done.stdout)["targets"]}
    assert found.pop("CLAUDE.md")["trials"]
    for path, (_, words) in refused.items():
        assert words in found[path]["reason"] and not found[path]["trials"], path


def test_a_refused_target_does_not_pass_and_the_edit_that_trims_it_does(project):
    project.pull_request({SKILL_PATH: skill("A.")}, {SKILL_PATH: skill("A.", header=BOMB)})
    done = project.diff()
    assert (done.code, done.target["verdict"]) == (3, "not_measured")
    assert project.run(SKILL_PATH).code == 2
    project.commit({SKILL_PATH: skill("B.")}, "trim")
    assert cli("diff", "--base", "branch", "--out", project.out).code == 0


def test_cycles_and_links_out_of_the_tree_are_named_and_not_followed(project, tmp_path):
    (tmp_path / "private.md").write_text(skill("A.", name="private"))
    os.mkfifo(project.root / "GEMINI.md")
    project.write(
        {
            "CLAUDE.md": "Read this.\n@docs/a.md\n",
            "docs/a.md": "@../CLAUDE.md and @../../private.md",
            "AGENTS.md": Link("AGENTS.md"),
            SKILL_PATH: Link(tmp_path / "private.md"),
            "skills/b/SKILL.md": skill("B."),
            "skills/b/out": Link("../../.."),
            "skills/c": Link(tmp_path),
        }
    )
    done = capped("list")
    assert done.returncode == 0 and "  private  " not in done.stdout
    for warning in (
        "docs/a.md, line 1: @../CLAUDE.md closes a cycle",
        "docs/a.md, line 1: @../../private.md is not a file in the repository",
        "AGENTS.md: it is a link to nothing",
        f"{SKILL_PATH}: it is a link to nothing",
        "skills/b/out is a link out of the repository",
        "skills/c is a link out of the repository",
    ):
        assert warning in done.stdout + done.stderr


@pytest.mark.slow
def test_the_worst_edits_within_the_limits_are_compared(project):
    base = {"CLAUDE.md": LONG, "AGENTS.md": "a", SKILL_PATH: skill("A.")}
    head = {"CLAUDE.md": LONG.replace(".\n", ".\nMore.\n"), "AGENTS.md": "[a" * (MB - 1)}
    project.pull_request(base, head | {SKILL_PATH: skill(" " * MB + "B.")})
    done = capped("diff", "--base", "main", "--dry-run", "--json")
    assert [bool(each["trials"]) for each in json.loads(done.stdout)["targets"]] == [True] * 3


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (BOMB, "more than 200,000 values"),
        pytest.param(f"a: &a {'x' * MB}\nb: [{'*a, ' * 30}]", "characters", marks=pytest.mark.slow),
        pytest.param("[" * MB, "64 levels", marks=pytest.mark.slow),
        ("a" * 11 * MB, "limit of 10 MB"),
    ],
    ids=["aliases", "long aliases", "nesting", "an endless line"],
)
def test_settings_and_exams(project, text, words):
    project.write({SETTINGS: text})
    done = capped("list")
    assert done.returncode == 2 and SETTINGS in done.stderr and words in done.stderr
    with pytest.raises(InputError, match=words):
        parse_exam(text.encode(), "exam.yml")


def test_settings_behind_a_link_out_of_the_tree_are_not_passed_over(project, tmp_path):
    (tmp_path / "config.yml").write_text("jobs: 1")
    project.write({SETTINGS: Link(tmp_path / "config.yml")})
    assert "is a link to nothing in the repository" in cli("list").errors[0]


@given(*[st.lists(st.sampled_from("abcdef"), max_size=25)] * 2)
def test_a_small_diff_is_difflibs(old, new):
    expected = difflib.unified_diff(old, new, "a.md", "a.md", lineterm="")
    assert list(LineDiff(old, new).unified("a.md")) == list(expected)
