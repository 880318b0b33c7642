"""entrypoint.py in a process of its own, ended as a runner ends it."""

import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from skillcomply.github.job import Job
from skillcomply.sandbox.containers import RUN_LABEL, connect
from tests.rig import events
from tests.support.samples import REWORDED_RULE, ROOT, pinned_rule

ENTRYPOINT = [sys.executable, "-I", ROOT / "entrypoint.py"]


@pytest.mark.docker
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_cancelled_job_settles_its_status_and_keeps_its_trials_and_no_container(
    project, action, hub, model, number
):
    project.pull_request(pinned_rule(), {"CLAUDE.md": REWORDED_RULE})
    second_has_begun = threading.Event()
    model.fail("hang", when=lambda body: model.trials > 1 and not second_has_begun.set())
    _, variables = action.prepare("pull_request", events.pull_request(hub, 1), jobs=1)
    environment = {**os.environ, **variables}
    with subprocess.Popen(ENTRYPOINT, env=environment) as process:
        second_has_begun.wait(300)
        process.send_signal(number)
    subprocess.run(
        [*ENTRYPOINT, "clean-up"], env=environment | {"MAIN_OUTCOME": "cancelled"}, check=True
    )

    assert action.states == ["pending", "error"]
    label = f"{RUN_LABEL}={Job(variables).run_id}"
    assert connect().containers(all=True, filters={"label": label}) == []
    kept = Path(variables["RUNNER_TEMP"]).glob("skillcomply/cache/trials/*/*")
    assert len(list(kept)) == 1
    assert "save_cache" in Path(variables["GITHUB_OUTPUT"]).read_text()
