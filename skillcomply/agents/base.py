"""What the trials need of an agent."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from skillcomply.gate.evidence import Level
from skillcomply.targets.model import File, Version
from skillcomply.traces.model import Trace


@dataclass(frozen=True)
class Launch:
    """All that differs between the sides of one scenario."""

    prompt: str
    files: dict[str, File] = field(default_factory=dict)  # by path in the workspace
    arguments: tuple[str, ...] = ()


class Agent(Protocol):
    name: str
    program: str  # in the image

    def local_program(self) -> Path:
        """Raises MeasurementError where it isn't installed."""

    def launch(self, version: Version, level: Level, prompt: str) -> Launch: ...

    def arguments(self, model: str, max_turns: int, as_root: bool) -> list[str]:
        """The prompt goes to stdin."""

    def environment(self, model: str, url: str, key: str) -> dict[str, str]: ...

    def names(self, version: Version) -> list[str]:
        """Every name by which the agent could invoke the target."""

    def lists(self, version: Version, trace: Trace) -> bool:
        """Whether the agent announced the target as available."""

    def why_unloaded(self, version: Version) -> str | None:
        """A fault of the file's own that may make the agent drop it."""

    def loads_on_demand(self, version: Version) -> bool: ...

    def finds_in_place(self, version: Version) -> bool:
        """Whether the agent would find it where the repository keeps it."""
