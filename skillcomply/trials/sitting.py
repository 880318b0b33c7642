"""What a trial is given."""

from dataclasses import dataclass

from skillcomply.agents.base import Agent, Launch
from skillcomply.exam.model import TARGET, Scenario
from skillcomply.gate.evidence import Side
from skillcomply.targets.model import Version


@dataclass(frozen=True)
class Sitting:
    """One scenario on one side."""

    side: Side
    scenario: Scenario
    version: Version | None  # None for "no file"
    launch: Launch

    @classmethod
    def of(
        cls, agent: Agent, side: Side, scenario: Scenario, version: Version | None, name: str
    ) -> "Sitting":
        prompt = scenario.prompt.replace(TARGET, version.target.name if version else name)
        launch = agent.launch(version, scenario.level_name, prompt) if version else Launch(prompt)
        return cls(side, scenario, version, launch)
