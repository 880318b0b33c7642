"""`list --probe`, with the real agents; and through it, what they make of untidy files."""

import json
import os
import subprocess
import sys

import pytest

from skillcomply.agents.codex import Codex
from skillcomply.errors import MeasurementError
from tests.support.project import cli
from tests.support.samples import RULE, SKILL_PATH, skill

BODY = "Tag the release before you publish it."
PROBE = ("list", "--probe", "--sandbox", "local")
AGENT = f"---\nname: Critic\ndescription: Reviews code.\n---\n{BODY}\n"
UNTIDY = {
    "skills/bom/SKILL.md": "\ufeff" + skill(BODY),
    "skills/column/SKILL.md": skill(BODY, description="Use for releases\nand for tags."),
    "AGENTS.md": "@docs/style.md\n",
    "docs/style.md": RULE,
    ".gemini/commands/ship.toml": f'prompt = "{BODY} {{{{args}}}}"\n',
    "agents/critic.md": AGENT,
}


def probed(agent="claude-code"):
    done = cli(*PROBE, "--agent", agent, "--json")
    assert done.code == 0, done.out + done.err
    return {each["path"]: each | each["probe"][agent] for each in done.json["targets"]}


def test_pitfall_23_a_colon_loses_no_skill_and_a_probe_costs_nothing(project, model):
    project.commit({SKILL_PATH: skill(BODY, description="Ship it: test then tag")})
    done = cli(*PROBE, "--agent", "claude")
    assert done.code == 0
    assert done.out.split("\n")[1].split() == ["skill", "tdd", SKILL_PATH, "installed"]
    warning = f"{SKILL_PATH}, line 3: the value of `description` needs quotes; strict loaders skip"
    assert warning in done.out
    assert not model.requests


def test_pitfall_25_a_scoped_rule_loads_when_a_matching_file_is_read(project):
    project.commit({".claude/rules/go.md": f"---\npaths: **/*.go\n---\n{RULE}"})
    (found,) = probed().values()
    assert (found["reached"], found["problem"], found["in_place"]) == (True, None, True)


def test_pitfall_26_a_comment_above_the_header_is_named_and_not_mended(project):
    project.commit({SKILL_PATH: "<!-- A licence. -->\n" + skill(BODY)})
    found = probed()[SKILL_PATH]
    assert found["problems"][0].startswith(f"{SKILL_PATH}, line 2: the header must start on line 1")
    assert "not shown its description" in found["problem"]


def test_pitfall_27_the_locale_changes_nothing(project):
    path = "skills/試験/SKILL.md"
    project.commit({path: skill("テストを先に書く → それから実装する。", name="試験")})
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}

    def run(*arguments):
        command = [sys.executable, "-m", "skillcomply", *arguments, "--json"]
        return json.loads(subprocess.check_output(command, env=os.environ | ascii_only))["targets"]

    (found,) = run(*PROBE, "skills/試験", "--agent", "claude-code")
    assert (found["path"], found["name"], found["problems"]) == (path, "試験", [])
    assert found["probe"]["claude-code"]["reached"]
    assert run("list", "--base", "main") == []


@pytest.mark.slow
def test_every_format_reaches_claude_code_and_utf16_does_not(project):
    converted = {
        ".cursor/rules/ts.mdc": f"---\nglobs: src/**/*.{{ts,tsx}}, *.js\n---\n{RULE}",
        ".github/instructions/py.instructions.md": f"---\napplyTo: '**/*.py'\n---\n{RULE}",
        ".gemini/commands/ship.toml": UNTIDY[".gemini/commands/ship.toml"],
        "GEMINI.md": RULE,
    }
    own = {".claude/commands/git/ship.md": f"{BODY} $ARGUMENTS", "kit/agents/critic.md": AGENT}
    plugin = {"kit/.claude-plugin/plugin.json": '{"name": "kit"}'}
    project.commit(converted | own | plugin | {SKILL_PATH: skill(BODY).encode("utf-16")})
    found = probed()
    dropped = found.pop(SKILL_PATH)
    assert dropped["reached"] is False and "UTF-8" in dropped["problem"]
    assert {(each["reached"], each["problem"]) for each in found.values()} == {(True, None)}
    assert {path for path, each in found.items() if each["converted"]} == set(converted)


@pytest.mark.slow
@pytest.mark.codex
def test_what_codex_drops(project):
    project.commit(UNTIDY)
    found = probed("codex")
    dropped = {path for path, each in found.items() if not each["reached"]}
    assert dropped == {"skills/bom/SKILL.md", "skills/column/SKILL.md"}
    assert found["AGENTS.md"]["problem"] == "the model never got its imports: docs/style.md"


@pytest.mark.slow
@pytest.mark.gemini
def test_gemini_gets_an_import_and_a_skill_that_is_called_by_hand(project):
    hidden = skill(BODY, header="disable-model-invocation: true\n")
    project.commit({"AGENTS.md": "@docs/style.md\n", "docs/style.md": RULE, SKILL_PATH: hidden})
    assert [(e["reached"], e["problem"]) for e in probed("gemini").values()] == [(True, None)] * 2


def test_an_agent_that_cannot_start_is_an_error_and_never_a_no(project, monkeypatch):
    def missing(agent):
        raise MeasurementError("Codex is not installed.")

    monkeypatch.setattr(Codex, "local_program", missing)
    project.commit({"CLAUDE.md": RULE})
    done = cli(*PROBE, "--agent", "codex")
    assert (done.code, done.out, done.errors) == (3, "", ["error: Codex is not installed."])
    assert cli("list", "--agent", "codex").code == 2
