"""Every kind of target, and which of them the settings choose."""

import pytest

from skillcomply.targets import convert
from tests.support.project import Link, cli
from tests.support.samples import RULE, SETTINGS, SKILL_PATH, pinned_rule, skill, version


def formats(*flags):
    done = cli("list", "--json", *flags)
    assert done.code == 0, done.err
    return {each["path"]: each["format"] for each in done.json["targets"]}


def test_each_format_is_told_from_the_pages_that_look_like_it(project):
    targets = {
        ".claude/commands/git/ship.md": "command",
        ".github/prompts/ship.prompt.md": "command",
        "plugins/p/commands/ship.md": "command",
        ".gemini/commands/ship.toml": "gemini-command",
        "pkg/GEMINI.md": "gemini-md",
        ".cursorrules": "cursor-rule",
        ".cursor/rules/old.md": "cursor-rule",
        "collection/react.mdc": "cursor-rule",
        ".github/copilot-instructions.md": "copilot-instructions",
        "instructions/go.instructions.md": "copilot-instructions",
        ".github/agents/plan.agent.md": "copilot-agent",
        SKILL_PATH: "skill",
    }
    others = ["docs/commands/run.md", "docs/rules/no-var.md", "src/commands/run.toml"]
    parts = ["skills/tdd/commands/a.md", "skills/tdd/a.mdc", "skills/tdd/GEMINI.md"]
    project.write(dict.fromkeys([*targets, *others, *parts], RULE))
    assert formats() == targets


def test_a_target_behind_links_is_found_once(project):
    files = {SKILL_PATH: skill("A."), "shared/style.md": RULE, "AGENTS.md": RULE}
    links = {".agents/skills": "../skills", ".claude/rules": "../shared", "CLAUDE.md": "AGENTS.md"}
    project.pull_request(files | {path: Link(to) for path, to in links.items()}, {})
    assert formats() == {SKILL_PATH: "skill", "shared/style.md": "rule", "AGENTS.md": "agents-md"}
    project.write({"shared/style.md": "Edited."})
    assert list(formats("--base", "main")) == ["shared/style.md"]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ("include: skills", {SKILL_PATH, "skills/old/SKILL.md"}),
        ("include: skills\nexclude: '**/old'", {SKILL_PATH}),
        ("include: [CLAUDE.md, 'guides/*.md']", {"CLAUDE.md", "guides/style.md"}),
    ],
)
def test_include_and_exclude_hold_for_list_diff_and_run(project, settings, expected):
    paths = [SKILL_PATH, "skills/old/SKILL.md", "CLAUDE.md", "guides/style.md", "guides/README.md"]
    project.pull_request({SETTINGS: settings}, {path: skill(path) for path in paths})
    assert set(formats()) == set(formats("--base", "main")) == expected
    planned = cli("run", ".", "--dry-run", "--json").json["targets"]
    assert {each["path"] for each in planned} == expected


def test_the_report_says_that_a_format_was_converted(project, model):
    path = ".github/copilot-instructions.md"
    project.commit(pinned_rule(path=path))
    assert project.run(path, "--trials", 1).target["head"]["score"] == 1
    said = "does not read a Copilot instruction file, so it was converted"
    assert said in (project.out / "report.md").read_text()


def test_a_conversion_keeps_the_scope_and_the_imports():
    text = "---\ndescription: Style\nglobs: *.ts, *.tsx\n---\nSee @more.md\n"
    rule = version(text, "a.mdc", "rule", **{"more.md": "Be brief. @a.mdc"})
    scoped = convert.as_scoped_rule(rule).text
    assert scoped == "---\npaths:\n- '*.ts'\n- '*.tsx'\n---\nSee @more.md\n"
    page = convert.as_memory(rule).text
    assert "`*.ts`, `*.tsx`" in page and page.count("Be brief.") == 1


def test_a_conversion_mends_nothing():
    broken = version("<!-- A licence. -->\n" + skill("A."), "agents/a.md", "agent")
    faulty = broken.target.model_copy(update={"header_fault": "the header must start on line 1"})
    assert convert.as_agent(broken.model_copy(update={"target": faulty})) == broken.parts[""]
