import pytest

from tests.support.project import cli
from tests.support.samples import exam
from tests.support.stored import store_run

SCENARIO = {"id": "a", "level": 2, "prompt": "Go."}


@pytest.fixture
def hooks(project):
    """Stores a run of these steps and trials, and runs `hooks` on it."""

    def hooks(steps, trials, *flags, scenarios=(SCENARIO,), **case):
        store_run(project.out, exam(*steps, scenarios=scenarios), trials, **case)
        return cli("hooks", project.out, *flags)

    return hooks
