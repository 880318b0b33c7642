"""Pairs agents with models. Each pair is a column of the report."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from skillcomply.agents import agent_named
from skillcomply.errors import InputError
from skillcomply.llm.endpoint import Vendor

_DEFAULT_AGENT = "claude-code"
_FAMILIES: dict[Vendor, str] = {
    "anthropic": r"claude-",
    "openai": r"gpt-|o\d|codex-",
    "google": r"gemini-",
}


class Column(NamedTuple):
    agent: str
    model: str


def suits(model: str, agent: str) -> bool:
    """A model of no known family may be behind any vendor's API."""
    vendors = {vendor for vendor, family in _FAMILIES.items() if re.match(family, model)}
    return not vendors or agent_named(agent).vendor in vendors


def pair(agents: Sequence[str], models: Sequence[str]) -> list[Column]:
    """A lone agent gets every model, for a proxy may serve any. Several get those that suit."""
    chosen = {agent.name: agent for agent in map(agent_named, agents or [_DEFAULT_AGENT])}
    columns = []
    for name, agent in chosen.items():
        own = [model for model in dict.fromkeys(models) if len(chosen) == 1 or suits(model, name)]
        columns += [Column(name, model) for model in own or [agent.default_model]]
    if unused := [model for model in models if all(model != each.model for each in columns)]:
        raise InputError(
            f"{unused[0]} is not a model of {' or '.join(chosen)}. Add its agent, or leave it out."
        )
    return columns
