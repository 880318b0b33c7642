import pytest

from skillcomply.config import Settings
from skillcomply.errors import InputError
from tests.support.samples import RULE, WEAKENED_RULE


def columns(settings, **flags):
    return [tuple(each) for each in Settings(**settings).overridden(**flags).columns]


def test_each_agent_gets_the_models_of_its_vendor():
    assert columns({}, agent=["claude-code,codex"], model=["haiku", "gpt-x", "open-model"]) == [
        ("claude-code", "claude-haiku-5-5"),
        ("claude-code", "open-model"),
        ("codex", "gpt-x"),
        ("codex", "open-model"),
    ]
    with pytest.raises(InputError, match="gpt-x is not a model of claude-code or gemini"):
        columns({"agent": ["claude-code", "gemini"], "model": "gpt-x"})


def test_another_agent_by_flag_does_not_get_the_files_claude_model():
    ((agent, model),) = columns({"model": "sonnet"}, agent="gemini")
    assert (agent, model.partition("-")[0]) == ("gemini", "gemini")


def test_two_models_sit_one_exam_and_get_a_column_each(project, model):
    project.pull_request({"CLAUDE.md": RULE}, {"CLAUDE.md": WEAKENED_RULE})
    done = project.diff("--model", "one", "--model", "two", "--trials", 1, "--no-cache")
    found = [
        (each["model"], each["column"], each["head"]["trials"]) for each in done.json["targets"]
    ]
    assert found == [("one", "one", 3), ("two", "two", 3)]
    assert {body["model"] for body in model.agent_requests} == {"one", "two"}
    assert len(model.questions) == 2  # the exam, and its amendment
    assert "| Target | one | two |" in project.comment
