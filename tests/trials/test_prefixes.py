"""The vendors cache a request's beginning, and charge about a tenth for it the next time."""

import time
from pathlib import Path

import pytest

from tests.support.trials import outputs, run_trial


@pytest.mark.docker
def test_two_trials_of_a_scenario_send_the_same_first_request(project, model):
    project.commit({"CLAUDE.md": "Write the test before the code.\n"})
    model.script = []
    for _ in range(2):
        time.sleep(1 - time.time() % 1)  # git's clock counts seconds
        outputs(run_trial(model, Path("CLAUDE.md"), sandbox="docker"))
    first, second = ({**body, "metadata": None} for body in model.requests)
    assert "Initial commit" in str(first["messages"])
    assert "cache_control" in str(first["messages"][-1])
    assert first == second
