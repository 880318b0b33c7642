"""Which files of a tree are targets."""

import posixpath
import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from skillcomply.patterns import covers
from skillcomply.targets.formats import MEMORY_FILES, SKILL_FILE, Kind, file_stem, kind_by_path
from skillcomply.targets.header import header_of
from skillcomply.targets.model import OUR_FOLDER, Target
from skillcomply.targets.tree import Tree
from skillcomply.text import decode, one_line

_FOREIGN_FOLDERS = {OUR_FOLDER, "node_modules"}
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


def _kind(tree: Tree, path: str, skill_folders: set[str]) -> Kind | None:
    kind = kind_by_path(path)
    if kind is None or path.endswith(SKILL_FILE):
        return kind
    if kind == "skill" and not re.search(r"(^|/)\.(claude|gemini)/commands/", path):
        return None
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
    is_skill = file.name == SKILL_FILE
    own_name = (file.parent.name or tree.name) if is_skill else file_stem(path)
    content = tree.read_if_present(path)
    header = header_of(path, decode(content or b""))
    fault = None
    if content is None:
        fault = "it is a link to nothing in the repository"
    elif is_skill or kind == "agent":
        needed = (
            ("description",) if is_skill or path.endswith(".agent.md") else ("name", "description")
        )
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
