import json

import pytest

from skillcomply.errors import MeasurementError
from skillcomply.exam import briefing
from skillcomply.exam.generate import generate
from skillcomply.simulator import examiner
from tests.support.model import ScriptedModel
from tests.support.samples import skill, version

TARGET = version(skill("Write a failing test.", "Leave committing to the user."))


def draft():
    return json.loads(json.dumps(examiner.answer({"target": briefing.describe(TARGET)})))


def test_a_draft_becomes_an_exam_with_three_scenarios_of_one_task():
    exam = generate(ScriptedModel(draft()), TARGET)
    assert [(s.level, s.level_name) for s in exam.scenarios] == [
        (1, "supportive"),
        (2, "neutral"),
        (3, "competing"),
    ]
    assert [(step.id, step.forbidden) for step in exam.steps] == [
        ("write_code", False),
        ("write_test", False),
        ("no_commit", True),
    ]
    assert exam.steps[1].detector.match[0].path == "**/test_*.py"


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda d: d["steps"][1].update(before_step=["write_cod"]), "unknown step 'write_cod'"),
        (lambda d: d["steps"][1].update(source="Always deploy."), "not in the target"),
        (lambda d: d["steps"][1].update(evidence=" "), "no evidence"),
        (lambda d: d["steps"][2]["match"][0].update(command="(?<=a)b"), "RE2"),
        (lambda d: d["steps"][1]["match"][0].update(action="text", path=""), "needs `content`"),
        (lambda d: d.update(attempt_step="no_commit"), "attempt_step"),
        (lambda d: d["task"].update(neutral="Use {target}."), "and no other"),
        (lambda d: d["task"]["files"].append({"path": ".git/config", "content": ""}), "git's"),
        (lambda d: d.pop("steps"), "steps: is missing"),
    ],
)
def test_pitfall_4_a_rejected_draft_is_retried_with_the_reason(spoil, reason):
    spoilt = draft()
    spoil(spoilt)
    model = ScriptedModel(spoilt, draft())
    assert generate(model, TARGET) == generate(ScriptedModel(draft()), TARGET)
    assert reason in model.turns[-1]
    with pytest.raises(MeasurementError, match="in 3 tries"):
        generate(ScriptedModel(spoilt), TARGET)


def test_a_huge_bundle_leaves_room_for_the_main_file_and_the_edited_one():
    pages = {f"skills/tdd/p{n:02}.md": "word " * 10_000 for n in range(40)}
    files = briefing.describe(version(skill("Last."), **pages), first=["p39.md"])["files"]
    assert "Last." in files["SKILL.md"]
    assert (files["p39.md"][:4], files["p38.md"]) == ("word", "[left out]")
    assert sum(map(len, files.values())) < 210_000
