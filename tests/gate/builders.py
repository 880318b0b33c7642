"""Evidence written by hand: a trial is a string with 1, 0 or - (skipped) for each step."""

from skillcomply.gate.evidence import Evidence, Observation

SCENARIOS = {"s": "supportive", "n": "neutral", "c": "competing"}


def trial(scenario, marks, engaged=True):
    steps = {f"step{i}": mark == "1" for i, mark in enumerate(marks) if mark != "-"}
    return Observation(scenario, engaged, steps)


def everywhere(*trials, scenarios=SCENARIOS):
    return [trial(scenario, marks) for scenario in scenarios for marks in trials]


def evidence(base, head, scenarios=SCENARIOS):
    return Evidence(scenarios, base, head)
