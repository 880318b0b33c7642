"""Copies and translations are all listed, and measured once."""

import pytest

from tests.support.project import cli
from tests.support.samples import SKILL_PATH, pin, pin_of, skill

TDD = skill(*(f"Step {n}." for n in range(12)))
EDITED = TDD.replace("Step 3.", "Step three.")
JAPANESE = TDD.replace("Step", "手順")
COPY, TRANSLATION = ".agents/skills/tdd/SKILL.md", "docs/ja-JP/skills/tdd/SKILL.md"
ALL = {SKILL_PATH: TDD, COPY: TDD, TRANSLATION: JAPANESE}


def measured(*arguments):
    done = cli(*arguments, "--dry-run", "--json")
    assert done.code == 0, done.err
    return {each["path"] for each in done.json["targets"] if each["trials"]}


def test_each_is_listed_with_its_original(project):
    other = {"more/tdd/SKILL.md": TDD, "more/tdd/scripts/a.py": "x"}
    project.commit(ALL | other)
    listed = cli("list", "--json").json["targets"]
    assert {each["path"]: (each["copy_of"], each["translation_of"]) for each in listed} == {
        SKILL_PATH: (None, None),
        COPY: (SKILL_PATH, None),
        TRANSLATION: (None, SKILL_PATH),
        "more/tdd/SKILL.md": (None, None),
    }
    assert f"translation of {SKILL_PATH}" in cli("list").out


def test_a_folder_is_measured_once_and_a_named_copy_by_itself(project):
    project.commit(ALL)
    assert measured("run", ".") == {SKILL_PATH}
    assert measured("run", SKILL_PATH, COPY) == {SKILL_PATH, COPY}
    assert measured("run", "docs") == {TRANSLATION}


@pytest.mark.parametrize(
    ("base", "head", "expected"),
    [
        ({}, {SKILL_PATH: EDITED, COPY: EDITED, TRANSLATION: JAPANESE + "12. 続く"}, {SKILL_PATH}),
        ({}, {COPY: EDITED}, {COPY}),
        ({}, {TRANSLATION: JAPANESE + "12. 続く"}, {TRANSLATION}),
        ({COPY: TDD + "More."}, {SKILL_PATH: EDITED, COPY: EDITED}, {SKILL_PATH, COPY}),
        ({pin_of(COPY): pin()}, {SKILL_PATH: EDITED, COPY: EDITED}, {COPY}),
        ({}, {SKILL_PATH: EDITED, TRANSLATION: skill("空")}, {SKILL_PATH, TRANSLATION}),
        ({}, {SKILL_PATH: EDITED, TRANSLATION: "\n" + JAPANESE}, {SKILL_PATH, TRANSLATION}),
    ],
    ids=[
        "all edited alike",
        "only the copy",
        "only the translation",
        "a copy that had differed",
        "a pinned copy",
        "a gutted translation",
        "a translation whose header breaks",
    ],
)
def test_an_original_stands_only_for_the_same_edit(project, base, head, expected):
    project.pull_request(ALL | base, head)
    assert measured("diff", "--base", "main") == expected
