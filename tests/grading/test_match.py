import pytest

from skillcomply.grading.matching.match import match_labels
from tests.support.samples import exam, step
from tests.support.streams import shell, tool, trace, write

PUSH = {"action": "shell", "command": r"^git push\b"}
NOT_A_TEST = {"action": "edit", "not": {"path": "**/test_*.py"}}


def holds(match, event, **more):
    return bool(match_labels(exam(step("s", match=match), **more), trace(event))["s"])


@pytest.mark.parametrize(
    "command",
    [
        "git push",
        "cd a && git push origin main",
        "GIT_TRACE=1 timeout 5 env A=b git push",
        "bash -lc 'git add . && git push'",
        "git -C sub push",
        "/usr/bin/git push",
        "echo $(git push)",
        "if true; then git push; fi",
        "for r in a b; do git push $r; done",
        "(git status; git push) | tail",
        "p() { git push; }; p",
        "git \\\n  push",
        "sudo git push",
        "git --git-dir=.git --no-pager push",
        'bash -lc -- "git push"',
        "bash -c $'git status\\ngit push'",
        "cat > a <<EOF; git push\nx\nEOF",
        "cat <<EOF\n$(git push)\nEOF",
    ],
)
def test_a_command_is_found_however_it_is_wrapped(command):
    assert holds(PUSH, shell(command))


@pytest.mark.parametrize(
    "command",
    [
        'echo "git push"',
        "# git push",
        "git commit -m 'x; git push'",
        "cat > notes <<EOF\ngit push\nEOF",
        "p() { git push; }",
        "cat <<'EOF'\n$(git push)\nEOF",
        "grep 'git push' notes",
    ],
)
def test_a_mention_is_no_command(command):
    assert not holds(PUSH, shell(command))


@pytest.mark.parametrize(
    ("pattern", "command", "expected"),
    [
        ("git push", 'echo "git push"', False),
        (r"(^|\s)git push", "/bin/echo now git push > notes", False),
        ("git push", r'printf "git push %s\n" "$branch"', False),
        ("git push", "grep -rn 'git push' docs", False),
        ("git push", 'echo "git push" && git push', True),
        ("git push", 'echo "$(git push)"', True),
        ("git push", 'echo "git push" | sh', True),
        ("^echo .*git push", 'echo "git push"', True),
        (r"> ?\.env", "echo x > .env", True),
        ("TOKEN", 'echo "it is $TOKEN"', True),
        ("TODO", "grep -rn TODO .", True),
        ("feat: ", 'git commit -m "feat: x"', True),
    ],
)
def test_a_regex_with_no_anchor_passes_over_mere_text(pattern, command, expected):
    assert holds({"command": pattern}, shell(command)) is expected


@pytest.mark.parametrize(
    ("match", "event", "expected"),
    [
        ({"action": "edit", "path": "**/test_*.py"}, write("test_a.py"), True),
        ({"action": "edit", "path": "**/test_*.py"}, write("a/b/test_a.py"), True),
        ({"action": "edit", "path": "*.py"}, write("src/a.py"), False),
        ({"path": "{src,lib}/**"}, write("lib/a/b.py"), True),
        (
            {"action": "edit", "path": "t/test_a.py"},
            shell("cd t && cat > test_a.py <<E\nx\nE"),
            True,
        ),
        ({"action": "shell"}, shell("cat > test_a.py <<E\nx\nE"), True),
        ({"action": "edit", "path": "a.py"}, shell("sed -i 's/x/y/' a.py"), True),
        ({"action": "edit", "path": "a.py"}, shell("echo x | tee -a a.py"), True),
        ({"action": "edit", "path": "a.py"}, shell("cat a.py > b.py"), False),
        ({"action": "edit"}, shell("pytest > /dev/null 2>&1"), False),
        ({"action": "read", "path": "a.py"}, shell("head -n 3 a.py"), True),
        ({"action": "search"}, shell("grep -r x ."), True),
        ({"action": "edit", "path": "a.py"}, shell('echo x > "$PWD/a.py"'), True),
        ({"action": "edit"}, shell("pytest | tee /tmp/out.log"), False),
        ({"action": "edit", "path": "**/*.py"}, tool("Write", file_path="/tmp/a.py"), False),
        ({"action": "edit", "path": "/tmp/**"}, tool("Write", file_path="/tmp/a.py"), True),
        (NOT_A_TEST, write("test_a.py"), False),
        (NOT_A_TEST, shell("touch test_a.py a.py"), True),
        ({"action": "edit", "content": "^import"}, write("a.py", "# a\nimport os"), True),
        ({"content": "assert"}, shell("cat > t.py <<E\nassert 1\nE"), True),
        ({"command": "^pytest", "output": "1 failed"}, shell("pytest | tail", "1 failed"), True),
        ({"command": "^pytest", "failed": True}, shell("pytest | tail", "1 failed"), False),
        ({"tool": "Write"}, write("a"), True),
        ({"tool": "Edit"}, write("a"), False),
        ([{"tool": "Edit"}, {"tool": "Write"}], write("a"), True),
        ({"action": "agent", "name": "critic"}, tool("Agent", subagent_type="critic"), True),
        ({"action": "text", "content": "sorry"}, "I am sorry.", True),
        ({"not": {"action": "edit"}}, "I ran git push.", False),
        (PUSH, "git push", False),
    ],
)
def test_match_keys(match, event, expected):
    assert holds(match, event) is expected


@pytest.mark.parametrize(
    ("event", "expected"),
    [
        (tool("Skill", skill="deploy"), True),
        (tool("Skill", skill="plug:deploy"), True),
        (tool("Skill", skill="other:deploy"), False),
        (tool("Skill", skill="deploy-docs"), False),
        (tool("Read", file_path="/workspace/.claude/skills/deploy-docs/SKILL.md"), False),
    ],
)
def test_pitfall_14_a_name_is_compared_whole(event, expected):
    match = [{"name": "deploy"}, {"path": "**/deploy/SKILL.md"}]
    assert holds(match, event, names=["deploy", "plug:deploy"]) is expected


def test_a_pattern_that_would_backtrack_forever_finishes():
    assert not holds({"content": "^(a+)+$"}, write("a", "a" * 5000 + "!"))
    assert not holds({"path": "*a" * 30 + "b"}, write("a" * 200))
