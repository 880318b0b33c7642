"""Which files of a tree are targets."""

import posixpath
import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from skillcomply.patterns import covers
from skillcomply.targets.header import read_header
from skillcomply.targets.model import MEMORY_FILES, OUR_FOLDER, SKILL_FILE, Kind, Target
from skillcomply.targets.tree import Tree
from skillcomply.text import decode, one_line

_FOREIGN_FOLDERS = {OUR_FOLDER, "node_modules"}
_PAGES_FOR_PEOPLE = {"readme.md", "changelog.md", "license.md", "contributing.md"}
_SURELY_AN_AGENT = re.compile(r"(^|/)\.claude/agents/|^(plugins/[^/]+/)?agents/[^/]+$")
_AGENT_HEADER_KEY = re.compile(r"^(name|tools|model):", re.MULTILINE)


def discover(tree: Tree, exclude: Sequence[str] = (), folder: str = "") -> list[Target]:
    paths = [path for path in tree.under(folder) if _FOREIGN_FOLDERS.isdisjoint(path.split("/"))]
    links = {path: tree.resolve(path) for path in paths if tree.mode(path) == "link"}
    skills = {posixpath.dirname(path) for path in paths if posixpath.basename(path) == SKILL_FILE}
    kinds = {path: kind for path in paths if (kind := _kind(tree, path, skills))}
    return [
        describe(tree, path, kind, _aliases(path, links))
        for path, kind in kinds.items()
        if links.get(path) not in kinds and not covers(exclude, path)
    ]


def kind_by_path(path: str) -> Kind | None:
    *folders, name = path.split("/")
    if name == SKILL_FILE:
        return "skill"
    if name in MEMORY_FILES:
        return "rule"
    if name.endswith(".md") and name.lower() not in _PAGES_FOR_PEOPLE:
        for index, folder in reversed(list(enumerate(folders))):
            # `.claude/rules/agents/x.md` is a rule about agents.
            outer = folders[index - 1] if index else None
            if folder == "rules" or (folder == "agents" and outer != "rules"):
                return "rule" if folder == "rules" else "agent"
    return None


def _kind(tree: Tree, path: str, skill_folders: set[str]) -> Kind | None:
    kind = kind_by_path(path)
    if kind is None or kind == "skill":
        return kind
    if any(str(parent) in skill_folders for parent in PurePosixPath(path).parents):
        return None
    # A repository that is one skill can still have rules and agents of its own.
    if "" in skill_folders and path not in MEMORY_FILES and not path.startswith(".claude/"):
        return None
    if kind == "agent" and not _SURELY_AN_AGENT.search(path):
        opening = decode(tree.read_if_present(path) or b"")[:5000]
        return kind if _AGENT_HEADER_KEY.search(opening) else None
    return kind


def _aliases(path: str, links: dict[str, str | None]) -> tuple[str, ...]:
    return tuple(
        link + path.removeprefix(destination)
        for link, destination in links.items()
        if destination and (path == destination or path.startswith(destination + "/"))
    )


def describe(tree: Tree, path: str, kind: Kind, aliases: tuple[str, ...] = ()) -> Target:
    file = PurePosixPath(path)
    if kind == "skill":
        own_name = file.parent.name or tree.name
    else:
        own_name = file.name if file.name in MEMORY_FILES else file.stem
    content = tree.read_if_present(path)
    header = read_header(decode(content or b""))
    fault = None
    if content is None:
        fault = "it is a link to nothing in the repository"
    elif kind != "rule":
        needed = ("description",) if kind == "skill" else ("name", "description")
        absent = [f"the header has no {key}" for key in needed if not header.text(key)]
        fault = header.fault or (absent[0] if absent else None)
    problems = [fault] if fault else []
    if header.repaired:
        problems.append("the header has a value that needs quotes; strict loaders skip the file")
    return Target(
        path=path,
        kind=kind,
        name=one_line(header.text("name"), 100) or own_name,
        problems=tuple(problems),
        header_fault=fault,
        aliases=aliases,
    )
