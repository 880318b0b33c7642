"""The sorts of instruction file, and how a path shows which one it is."""

from typing import Literal, NamedTuple

Kind = Literal["skill", "rule", "agent"]
Format = Literal[
    "skill",
    "command",
    "gemini-command",
    "claude-md",
    "agents-md",
    "gemini-md",
    "rule",
    "cursor-rule",
    "copilot-instructions",
    "agent",
    "copilot-agent",
]

SKILL_FILE = "SKILL.md"


class Sort(NamedTuple):
    kind: Kind
    title: str


FORMATS: dict[Format, Sort] = {
    "skill": Sort("skill", "a skill"),
    "command": Sort("skill", "a slash command"),
    "gemini-command": Sort("skill", "a Gemini CLI command"),
    "claude-md": Sort("rule", "a CLAUDE.md file"),
    "agents-md": Sort("rule", "an AGENTS.md file"),
    "gemini-md": Sort("rule", "a GEMINI.md file"),
    "rule": Sort("rule", "a Claude Code rule"),
    "cursor-rule": Sort("rule", "a Cursor rule"),
    "copilot-instructions": Sort("rule", "a Copilot instruction file"),
    "agent": Sort("agent", "an agent definition"),
    "copilot-agent": Sort("agent", "a Copilot agent"),
}

MEMORY_FILES: dict[str, Format] = {
    "CLAUDE.md": "claude-md",
    "CLAUDE.local.md": "claude-md",
    "AGENTS.md": "agents-md",
    "AGENTS.override.md": "agents-md",
    "GEMINI.md": "gemini-md",
}
_BY_NAME: dict[str, Format] = {
    SKILL_FILE: "skill",
    ".cursorrules": "cursor-rule",
    "copilot-instructions.md": "copilot-instructions",
    **MEMORY_FILES,
}
_BY_ENDING: dict[str, Format] = {
    ".mdc": "cursor-rule",
    ".instructions.md": "copilot-instructions",
    ".agent.md": "copilot-agent",
}
_BY_FOLDER: dict[str, Format] = {"rules": "rule", "agents": "agent", "commands": "command"}
_PAGES_FOR_PEOPLE = {"readme", "changelog", "license", "contributing"}


def format_by_path(path: str) -> Format | None:
    """What the file would be. Under a folder such as `commands`, it may yet be documentation."""
    *folders, name = path.split("/")
    if name in _BY_NAME:
        return _BY_NAME[name]
    if name.endswith(".toml"):
        return "gemini-command" if "commands" in folders else None
    for ending, format in _BY_ENDING.items():
        # Claude Code takes any Markdown in its own folders as it is.
        if name.endswith(ending) and not (".claude" in folders and name.endswith(".md")):
            return format
    if not name.endswith(".md") or name.lower().partition(".")[0] in _PAGES_FOR_PEOPLE:
        return None
    if name.endswith(".prompt.md") and folders[-2:] == [".github", "prompts"]:
        return "command"
    return _by_folder(folders)


def _by_folder(folders: list[str]) -> Format | None:
    found = None
    for outer, folder in zip(["", *folders], folders, strict=False):
        # `.claude/rules/x/agents/y.md` and `rules/agents/y.md` are rules about agents.
        if folder in _BY_FOLDER and outer in (".claude", ".cursor"):
            return "cursor-rule" if (outer, folder) == (".cursor", "rules") else _BY_FOLDER[folder]
        if folder in _BY_FOLDER and outer != "rules" and (folder != "commands" or not found):
            found = _BY_FOLDER[folder]
    return found


def kind_by_path(path: str) -> Kind | None:
    format = format_by_path(path)
    return FORMATS[format].kind if format else None


def file_stem(path: str) -> str:
    """`review` for review.md and review.agent.md. A file that is known by its name keeps it."""
    name = path.rpartition("/")[2]
    if name in MEMORY_FILES:
        return name
    endings = (*_BY_ENDING, ".prompt.md", "." + name.rpartition(".")[2])
    return next((name.removesuffix(end) for end in endings if name.endswith(end)), name) or name
