"""Where an agent runs: one fresh sandbox for each trial."""

from collections.abc import Callable

from skillcomply.agents.base import Agent
from skillcomply.sandbox.base import Sandboxes
from skillcomply.sandbox.local import LocalSandboxes


def _docker(agent: Agent, run_id: str) -> Sandboxes:
    from skillcomply.sandbox.containers import DockerSandboxes  # slow to import

    return DockerSandboxes(agent, run_id)


SANDBOXES: dict[str, Callable[[Agent, str], Sandboxes]] = {
    "docker": _docker,
    "local": lambda agent, run_id: LocalSandboxes(agent),
}
