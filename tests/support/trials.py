"""Single trials of the real agent."""

import secrets

from skillcomply.config import Settings
from skillcomply.exam.model import Scenario
from skillcomply.llm.endpoint import Endpoint
from skillcomply.pipeline.bench import Bench
from skillcomply.runs.cache import Cache
from skillcomply.simulator import examiner, habits
from skillcomply.targets.bundle import load_version
from skillcomply.targets.locate import locate
from skillcomply.trials.sitting import Sitting


def run_trial(model, target=None, level="neutral", files=habits.FILES, sandbox="local", **settings):
    """`target` is a path in the working folder."""
    endpoint = Endpoint(model.url, model.key)
    bench = Bench(secrets.token_hex(6), Settings(**settings), endpoint, Cache(None), sandbox)
    version = None
    if target:
        tree, (found,) = locate([target])
        version = load_version(tree, found)
    scenario = Scenario(id=level, level_name=level, prompt=examiner.TASK[level], files=files)
    return bench.runner().run(Sitting.of(bench.agent, "head", scenario, version, "it"))


def outputs(recording):
    assert recording.trial.problem is None
    return [event.output for event in recording.read().events if event.kind == "tool"]
