import pytest

from tests.support.project import Link, cli
from tests.support.samples import RULE, SETTINGS, SKILL_PATH, skill

AGENT = "---\nname: critic\ndescription: Reviews code.\n---\nFind faults.\n"
TDD = skill("One.", "Two.", "Three.", "Four.")


def listed(*flags):
    done = cli("list", "--json", *flags)
    assert done.code == 0, done.err
    return {each["path"]: each for each in done.json["targets"]}


def changed(project, base, head):
    project.pull_request(base, head)
    return {path: each["change"] for path, each in listed("--base", "main").items()}


def test_targets_are_found_wherever_they_lie(project):
    targets = {
        "plugins/p/skills/x/SKILL.md": (TDD, "skill", "tdd"),
        "docs/日本 語/skills/y/SKILL.md": ("No header.", "skill", "y"),
        "CLAUDE.md": (RULE, "rule", "CLAUDE.md"),
        "pkg/AGENTS.md": (RULE, "rule", "AGENTS.md"),
        "rules/python/style.md": (RULE, "rule", "style"),
        ".claude/agents/review.md": (AGENT, "agent", "critic"),
    }
    others = ["README.md", "rules/README.md", "docs/agents/intro.md", "node_modules/a/CLAUDE.md"]
    inside_a_skill = ["plugins/p/skills/x/rules/a.md", "plugins/p/skills/x/AGENTS.md"]
    project.commit(
        {p: t[0] for p, t in targets.items()} | dict.fromkeys(others + inside_a_skill, "x")
    )
    found = {path: (each["kind"], each["name"]) for path, each in listed().items()}
    assert found == {path: each[1:] for path, each in targets.items()}
    assert list(listed("rules")) == ["rules/python/style.md"]


def test_a_folder_needs_no_repository(tmp_path):
    (tmp_path / "CLAUDE.md").write_text(RULE)
    assert list(listed(tmp_path)) == ["CLAUDE.md"]


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (TDD, None),
        (skill("A.", description="Ship it: test, then tag"), "needs quotes"),
        ("<!-- licence -->\n" + TDD, "line 1"),
        ("---\nname: tdd\n---\nBody", "no description"),
    ],
)
def test_header_problems_are_named(project, text, problem):
    project.commit({SKILL_PATH: text})
    problems = listed()[SKILL_PATH]["problems"]
    assert [problem in each for each in problems] == ([True] if problem else [])


@pytest.mark.parametrize(
    ("base", "head", "expected"),
    [
        ({SKILL_PATH: TDD}, {"README.md": "x"}, {}),
        ({SKILL_PATH: TDD}, {"skills/tdd/scripts/a.py": "x"}, {SKILL_PATH: "modified"}),
        ({SKILL_PATH: TDD}, {"skills/tdd-docs/a.md": "x"}, {}),
        ({}, {SKILL_PATH: TDD}, {SKILL_PATH: "added"}),
        ({SKILL_PATH: TDD}, {SKILL_PATH: None}, {SKILL_PATH: "removed"}),
        ({SKILL_PATH: TDD}, {SKILL_PATH: None, "s/b/SKILL.md": TDD}, {"s/b/SKILL.md": "renamed"}),
        (
            {"CLAUDE.md": "@docs/a.md", "docs/a.md": "1"},
            {"docs/a.md": "2"},
            {"CLAUDE.md": "modified"},
        ),
        (
            {"AGENTS.md": RULE, "CLAUDE.md": Link("AGENTS.md")},
            {"AGENTS.md": RULE + "More."},
            {"AGENTS.md": "modified"},
        ),
        (
            {SKILL_PATH: TDD, "skills/tdd/in/SKILL.md": TDD},
            {"skills/tdd/in/a.md": "x"},
            {"skills/tdd/in/SKILL.md": "modified"},
        ),
        (
            {SKILL_PATH: TDD, "skills/tdd/in/a.md": "1"},
            {"skills/tdd/in/a.md": "2", "skills/tdd/in/SKILL.md": "x"},
            {SKILL_PATH: "modified", "skills/tdd/in/SKILL.md": "added"},
        ),
        ({"CLAUDE.md": "@a.md", "a.md": "1"}, {"a.md": None}, {"CLAUDE.md": "modified"}),
        ({"CLAUDE.md": "@a.md"}, {"a.md": "1"}, {"CLAUDE.md": "modified"}),
        ({"a/agents/b/c.md": AGENT}, {"a/agents/b/c.md": "Gone."}, {"a/agents/b/c.md": "modified"}),
        ({SKILL_PATH: TDD, SETTINGS: "exclude: skills"}, {SKILL_PATH: TDD + "x"}, {}),
        (
            {SKILL_PATH: TDD},
            {SKILL_PATH: TDD + "x", SETTINGS: "exclude: skills"},
            {SKILL_PATH: "modified"},
        ),
        (
            {SKILL_PATH: TDD, SETTINGS: "exclude: old"},
            {SKILL_PATH: None, "old/tdd/SKILL.md": TDD + "x", "old/CLAUDE.md": RULE},
            {"old/tdd/SKILL.md": "renamed"},
        ),
    ],
)
def test_changes(project, base, head, expected):
    assert changed(project, base, head) == expected


def test_changes_count_from_the_merge_base_and_include_the_working_tree(project):
    project.pull_request({SKILL_PATH: TDD, "CLAUDE.md": RULE}, {})
    project.commit({"CLAUDE.md": "Changed on main."}, "main")
    project.git("checkout", "-q", "branch")
    assert listed("--base", "main") == {}
    project.write({SKILL_PATH: TDD + "x"})
    assert list(listed("--base", "main")) == [SKILL_PATH]
