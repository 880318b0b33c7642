"""A run that is killed, and two that share a cache. Each is a process of its own."""

import json
import os
import signal
import subprocess
import sys

import pytest

from tests.support.samples import WEAKENED_RULE, pinned_rule

pytestmark = pytest.mark.slow


@pytest.fixture
def start(project, tmp_path):
    project.pull_request(pinned_rule(), {"CLAUDE.md": WEAKENED_RULE})

    def start(out, *flags):
        command = [sys.executable, "-m", "skillcomply", "diff", "--base=main", "--sandbox=local"]
        command += ["--json", "--cache", tmp_path / "cache", "--out", tmp_path / out, *flags]
        return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)

    return start


def result_of(process):
    out, err = process.communicate(timeout=300)
    assert "Traceback" not in err and "warning" not in err, err
    return json.loads(out)


@pytest.mark.parametrize("finished", [1, 3])
def test_after_kill_9_the_same_command_pays_for_no_finished_trial(start, model, tmp_path, finished):
    flags = ("--jobs", "1", "--trials", "2")
    first = start("out", *flags)

    def kill_in_the_next_trial(exchange, body):
        if model.trials > finished and first.poll() is None:
            os.kill(first.pid, signal.SIGKILL)

    model.fault = kill_in_the_next_trial
    first.communicate(timeout=300)
    model.fault = None
    assert first.returncode == -signal.SIGKILL

    result = result_of(start("out", *flags))
    (target,) = result["targets"]
    assert (result["new_trials"], target["base"]["trials"]) == (4 - finished, 2)
    assert (target["head"]["trials"], target["head"]["score"]) == (2, 0.5)


def test_two_runs_share_one_cache(start, model):
    results = [result_of(each) for each in [start(out, "--trials", "1") for out in "ab"]]
    assert [each["targets"][0]["head"]["score"] for each in results] == [0.5, 0.5]
    paid = sum(each["new_trials"] for each in results)
    third = result_of(start("c", "--trials", str(paid // 2)))
    assert (third["new_trials"], model.trials) == (0, paid)
