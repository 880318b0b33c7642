import json

import pytest

from skillcomply.grading.by_model.quoting import Quote
from tests.support.examiners import label
from tests.support.project import cli
from tests.support.samples import exam, step
from tests.support.stored import store_run
from tests.support.streams import shell

EXAM = exam(
    step("red"),
    step("commit", match={"command": "^git commit"}, after_step="red"),
    scenarios=[{"id": "a", "level": 2, "prompt": "Go."}],
)
EVENTS = (shell("pytest", "1 passed"), shell("cd a && pytest", "1 failed"), shell("git commit"))


@pytest.fixture
def trial(tmp_path):
    """Its classifier took a passing run for a failing one."""
    quotes = {"red": Quote.of_events({0: "1 passed"})}
    (folder,) = store_run(tmp_path, EXAM, [EVENTS], labels={"red": ((0, 0),)}, quotes=quotes)
    return folder


def head_score(run):
    return json.loads((run / "result.json").read_text())["targets"][0]["head"]["score"]


def test_a_correction_changes_the_grade_and_the_reports(trial, tmp_path):
    cli("report", tmp_path)
    assert "“1 passed”" in (tmp_path / "report.md").read_text()
    assert "← red" in cli("label", trial).out

    assert cli("label", trial, "red=", "--json").json["score"] == head_score(tmp_path) == 0
    assert "“1 passed”" not in (tmp_path / "report.md").read_text()
    done = cli("label", trial, "red=1.1, 2", "--json")
    assert done.json["labels"] == {"red": [[1, 1], [2, 0]], "commit": [[2, 0]]}
    assert head_score(tmp_path) == 1


def test_an_edit_by_hand_takes_effect_in_report_and_grade(trial, tmp_path):
    (trial / "labels.json").write_text('{"red": [], "commit": [2]}')
    assert cli("report", tmp_path, "--json").target["head"]["score"] == 0
    done = cli("grade", "--exam", trial.parent / "exam.yml", trial / "trace.jsonl", "--json")
    assert done.json["traces"][0]["score"] == 0


@pytest.mark.parametrize("bad", ["blue=1", "red=3", "red=0.1", "red=-1", "red", "commit=1"])
def test_a_bad_correction_changes_nothing(trial, bad):
    before = (trial / "labels.json").read_text()
    done = cli("label", trial, "commit=", bad)
    assert (done.code, (trial / "labels.json").read_text()) == (2, before)
    assert "No label was changed" in done.err


def test_only_a_measured_trial_has_labels(trial, tmp_path):
    assert "not a trial's folder" in cli("label", tmp_path).err
    (trial / "trace.jsonl").write_text("")
    assert "was not measured" in cli("label", trial, "red=0").err


def test_corrected_labels_calibrate_the_classifier(trial, tmp_path, model):
    cli("label", trial, "red=1.1")
    model.answers = [json.dumps({"red": [label(0, "1 passed")]})]
    for path in (trial, tmp_path):
        done = cli("calibrate", path, "--json")
        mistakes = [(each["event"], each["kind"]) for each in done.json["mistakes"]]
        assert mistakes == [(0, "false"), (1, "missed")]
        assert "until you correct them" in done.err
