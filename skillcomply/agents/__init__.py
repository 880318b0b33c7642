"""One module for each agent CLI: where a target is installed, and the command line."""

from skillcomply.agents.base import Agent
from skillcomply.agents.claude_code import ClaudeCode
from skillcomply.agents.codex import Codex
from skillcomply.agents.gemini import Gemini
from skillcomply.errors import InputError

AGENTS: dict[str, Agent] = {
    "claude-code": ClaudeCode(),
    "claude": ClaudeCode(),
    "codex": Codex(),
    "gemini": Gemini(),
    "gemini-cli": Gemini(),
}


def agent_named(name: str) -> Agent:
    if name not in AGENTS:
        known = ", ".join(sorted({agent.name for agent in AGENTS.values()}))
        raise InputError(f"There is no agent {name!r}. Choose from: {known}.")
    return AGENTS[name]
