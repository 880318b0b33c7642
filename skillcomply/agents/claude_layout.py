"""Where Claude Code loads each kind of target."""

import posixpath
import re
from pathlib import PurePosixPath

from skillcomply.targets.model import MEMORY_FILES, File, Version

_LOADED_AT_START = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
_IN_PROJECT = re.compile(r"(^|/)\.claude/(skills/[^/]+/SKILL\.md|(rules|agents)/.+\.md)$")
_IN_PLUGIN = re.compile(r"(^|/)(skills/[^/]+/SKILL\.md|agents/.+\.md)$")


def skill_folder(version: Version) -> str:
    own = posixpath.basename(version.target.folder)
    return own or re.sub(r"[^\w-]+", "-", version.target.name)


def installed_files(version: Version) -> dict[str, File]:
    main = _installed_path(version)
    places = {
        posixpath.normpath(posixpath.join(posixpath.dirname(main), name)) if name else main: file
        for name, file in version.parts.items()
    }
    files = {path: file for path, file in places.items() if not path.startswith("../")}
    is_alone = main == "AGENTS.md" and files.keys().isdisjoint(_LOADED_AT_START)
    if _is_memory(version) and main not in _LOADED_AT_START and not is_alone:
        # It would load only once the agent read a file beside it. An import loads it at the start.
        loader = next((path for path in _LOADED_AT_START if path not in files), "CLAUDE.local.md")
        relative = posixpath.relpath(main, posixpath.dirname(loader) or ".").replace(" ", "\\ ")
        files[loader] = File(content=f"@{relative}\n".encode())
    return files


def _is_memory(version: Version) -> bool:
    return posixpath.basename(version.target.path) in MEMORY_FILES


def _installed_path(version: Version) -> str:
    path = PurePosixPath(version.target.path)
    if version.target.kind == "skill":
        return f".claude/skills/{skill_folder(version)}/{path.name}"
    if version.target.kind == "agent":
        return f".claude/agents/{path.name}"
    if _is_memory(version):
        return str(path)
    rules = next((folder for folder in path.parents if folder.name == "rules"), path.parent)
    return f".claude/rules/{path.relative_to(rules).with_suffix('.md')}"


def is_found_in_place(version: Version) -> bool:
    return any(
        posixpath.basename(path) in MEMORY_FILES
        or _IN_PROJECT.search(path)
        or (version.plugin and _IN_PLUGIN.search(path))
        for path in (version.target.path, *version.target.aliases)
    )
