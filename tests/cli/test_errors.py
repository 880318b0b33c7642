"""Each gives one clear message with its remedy, the right exit code, and no traceback."""

import subprocess

import pytest

from tests.support.project import cli, everything_in
from tests.support.samples import REWORDED_RULE, SETTINGS, pin, pin_of, pinned_rule


@pytest.fixture
def edited(project):
    project.pull_request(pinned_rule(), {"CLAUDE.md": REWORDED_RULE})
    return project


def assert_one_message(done, code, *words):
    (message,) = done.errors
    assert done.code == code
    assert [word for word in words if word not in message] == []


def test_a_missing_key(edited):
    done = edited.diff()
    assert_one_message(done, 3, "no model key", "ANTHROPIC_API_KEY")
    assert (done.json["verdict"], done.target["head"]["score"]) == ("not_measured", None)
    assert_one_message(cli("plan", "CLAUDE.md", "--force"), 3, "ANTHROPIC_API_KEY")


def test_a_wrong_key(edited, model, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-wrong-0123456789")
    done = edited.diff()
    assert_one_message(done, 3, "refused the key", "401")
    assert len(model.requests) <= 4
    assert "sk-wrong" not in everything_in(edited.out) + done.out + done.err


def test_no_docker_engine_costs_nothing_and_never_falls_back(project, model, monkeypatch, tmp_path):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/absent.sock")
    project.pull_request({"CLAUDE.md": "One."}, {"CLAUDE.md": "Two."})
    assert_one_message(cli("diff", "--base", "main"), 3, "No Docker engine", "--sandbox local")
    assert model.requests == []
    assert project.git("status", "--short") == ""


@pytest.mark.parametrize("flags", [["--base", "nope"], ["--base", "main", "--head", "nope"]])
def test_a_bad_ref(edited, flags):
    assert_one_message(cli("diff", *flags), 2, "'nope'", "git branch -a")


def test_a_shallow_clone(edited, tmp_path, monkeypatch):
    edited.commit({"README.md": "Moved on."}, "main")
    clone = ["clone", "-q", "--depth=1", "--no-single-branch", "-b", "branch"]
    subprocess.run(["git", *clone, f"file://{edited.root}", tmp_path / "clone"], check=True)
    monkeypatch.chdir(tmp_path / "clone")
    assert_one_message(cli("diff", "--base", "origin/main"), 2, "shallow", "fetch-depth: 0")


def test_no_repository():
    assert_one_message(cli("diff", "--base", "main"), 2, "Run this in a clone")


BROKEN = [
    (SETTINGS, "modle: x", "modle: unknown key"),
    (SETTINGS, "jobs: [", "line 1"),
    (SETTINGS, "floor: 70", "floor"),
    (".skillcomply/config.yaml", "jobs: 1", "Rename it"),
    (pin_of("CLAUDE.md"), pin().replace("action: edit", "action: write"), "action"),
    (pin_of("CLAUDE.md"), "steps: [{id: a, description: A}]", "at least one scenario"),
]


@pytest.mark.parametrize(("path", "text", "words"), BROKEN)
def test_a_broken_file_on_the_base_branch(project, path, text, words):
    project.pull_request(pinned_rule() | {path: text}, {"CLAUDE.md": REWORDED_RULE})
    assert_one_message(project.diff(), 2, path, words)
    assert_one_message(project.run("CLAUDE.md"), 2, path, words)


@pytest.mark.parametrize(("path", "text", "words"), BROKEN)
def test_a_file_that_the_pull_request_breaks(project, path, text, words):
    project.pull_request(pinned_rule(), {path: text})
    assert_one_message(project.diff(), 2, path, words)
    assert project.comment.startswith("### ❌")


def test_the_pull_request_that_mends_the_settings_can_pass(project):
    project.pull_request({SETTINGS: "modle: x"}, {SETTINGS: "model: x"})
    assert project.diff().code == 0


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["run", "nothing.md"], "does not exist"),
        (["run", "CLAUDE.md", "--trials", 0], "trials"),
        (["run", "CLAUDE.md", "--agent", "other"], "Choose from: claude-code"),
        (["run", "CLAUDE.md", "--out", "CLAUDE.md"], "Choose another --out"),
        (["report", "."], "not a run folder"),
        (["trace", "CLAUDE.md"], "not recognised"),
        (["grade", "--exam", pin_of("CLAUDE.md"), "absent.jsonl"], "absent.jsonl"),
    ],
)
def test_bad_usage(edited, arguments, words):
    assert_one_message(cli(*arguments), 2, words)
