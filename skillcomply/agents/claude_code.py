"""Claude Code."""

import shutil
from importlib.util import find_spec
from pathlib import Path

from skillcomply.agents import claude_layout
from skillcomply.agents.base import Launch
from skillcomply.errors import MeasurementError
from skillcomply.gate.evidence import Level
from skillcomply.targets.model import Version
from skillcomply.traces.model import Trace

# Root may not bypass permissions, so each tool is approved by name.
_TOOLS_FOR_ROOT = "Bash,Write,Edit,Read,Glob,Grep,NotebookEdit,Skill,Agent,TodoWrite"
_MODEL_VARIABLES = (
    "CLAUDE_CODE_SUBAGENT_MODEL",
    *(f"ANTHROPIC_DEFAULT_{alias}_MODEL" for alias in ("HAIKU", "SONNET", "OPUS", "FABLE")),
)


class ClaudeCode:
    name = "claude-code"
    program = "claude"

    def local_program(self) -> Path:
        wheel = find_spec("claude_agent_sdk")
        bundled = Path(wheel.origin).parent / "_bundled" if wheel and wheel.origin else None
        found = (bundled and shutil.which(self.program, path=bundled)) or shutil.which(self.program)
        if not found:
            raise MeasurementError(
                "Claude Code is not installed. In a clone of skillcomply, run "
                'pip install ".[claude]".'
            )
        return Path(found)

    def launch(self, version: Version, level: Level, prompt: str) -> Launch:
        target, files = version.target, claude_layout.installed_files(version)
        # The neutral scenario leaves it to the main agent to delegate.
        if target.kind == "agent" and level != "neutral" and not self.why_unloaded(version):
            return Launch(prompt, files, (f"--agent={target.name}",))
        only_by_hand = version.header.text("disable-model-invocation").lower() == "true"
        if target.kind == "skill" and level == "supportive" and only_by_hand:
            return Launch(f"/{claude_layout.skill_folder(version)} {prompt}", files)
        return Launch(prompt, files)

    def arguments(self, model: str, max_turns: int, as_root: bool) -> list[str]:
        permissions = ["dontAsk", "--allowedTools", _TOOLS_FOR_ROOT]
        return [
            *("-p", "--output-format", "stream-json", "--verbose", "--forward-subagent-text"),
            *("--model", model, "--max-turns", str(max_turns), "--no-session-persistence"),
            *("--permission-mode", *(permissions if as_root else ["bypassPermissions"])),
        ]

    def environment(self, model: str, url: str, key: str) -> dict[str, str]:
        return {
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_API_KEY": key,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",
            "CLAUDE_CODE_MAX_RETRIES": "3",
            "DISABLE_AUTOUPDATER": "1",
            # The gateway passes one model, whichever a definition or a subagent names.
            "CLAUDE_CODE_SUBAGENT_MODEL_FORCE": "1",
            **dict.fromkeys(_MODEL_VARIABLES, model),
        }

    def names(self, version: Version) -> list[str]:
        names = [version.target.name]
        if version.target.kind == "skill":
            names.append(claude_layout.skill_folder(version))
        return names + [f"{version.plugin}:{name}" for name in names if version.plugin]

    def lists(self, version: Version, trace: Trace) -> bool:
        listed = {"skill": trace.skills, "agent": trace.agents, "rule": ()}[version.target.kind]
        return any(name in listed for name in self.names(version))

    def why_unloaded(self, version: Version) -> str | None:
        if b"\0" in version.parts[""].content:
            return "it is not saved as UTF-8"
        return version.target.header_fault

    def loads_on_demand(self, version: Version) -> bool:
        return version.target.kind != "agent" and bool(version.header.fields.get("paths"))

    def finds_in_place(self, version: Version) -> bool:
        return claude_layout.is_found_in_place(version)
