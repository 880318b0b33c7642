"""The files that make up a target: a skill's whole folder, or a rule with its imports."""

import posixpath
import re

from skillcomply.errors import InputError
from skillcomply.targets.imports import imported_paths
from skillcomply.targets.model import File, Target, Version
from skillcomply.targets.plugins import is_listed, plugin_name, plugin_root
from skillcomply.targets.tree import Tree
from skillcomply.text import decode

_MOST_BYTES = 100 * 2**20
_MOST_LINKED_FOLDERS = 3  # one inside another
_IMPORT_DEPTH = 5  # Claude Code's limit
# When the skill is the whole repository, these are not part of it.
_REPOSITORY_OWN = re.compile(r"\.github/|\.claude/|(CLAUDE|AGENTS|GEMINI)\.md$")


def members(tree: Tree, target: Target) -> dict[str, str]:
    """Each path of the target, with the path that holds its content once links are followed."""
    if target.format == "skill":
        paths = folder_members(tree, target.folder)
        return {path: real for path, real in paths.items() if not _REPOSITORY_OWN.match(path)
                or target.folder}  # fmt: skip
    found: dict[str, str] = {}
    pending = [target.path]
    for _ in range(1 + _IMPORT_DEPTH if target.kind == "rule" else 1):
        fresh = {path: real for path in pending if (real := tree.installable(path))}
        found |= fresh
        texts = ((decode(tree.read(real)), path) for path, real in fresh.items())
        imported = (name for text, path in texts for name in imported_paths(text, path))
        pending = [path for path in imported if path not in found]
    return found


def folder_members(tree: Tree, folder: str) -> dict[str, str]:
    return _folder_members(tree, folder, folder, _MOST_LINKED_FOLDERS)


def _folder_members(tree: Tree, shown_as: str, folder: str, links_left: int) -> dict[str, str]:
    found = {}
    for path in tree.under(folder):
        shown = posixpath.join(shown_as, path.removeprefix(folder).lstrip("/"))
        if real := tree.installable(path):
            found[shown] = real
        elif links_left and (linked := tree.resolve(path)) and not path.startswith(linked + "/"):
            found |= _folder_members(tree, shown, linked, links_left - 1)
    return found


def load_version(tree: Tree, target: Target) -> Version:
    files, size = {target.path: File(content=b"")}, 0
    for path, real in members(tree, target).items():
        files[path] = tree.file(real)
        size += len(files[path].content)
        if size > _MOST_BYTES:
            raise InputError(
                f"{target.path} and its files hold more than {_MOST_BYTES >> 20} MB. Move the "
                "large files out, or list the target under `exclude` in the settings."
            )
    root = plugin_root(tree, target.path)
    plugin = None if root is None else plugin_name(tree, root)
    published = root is not None or is_listed(tree, target.path)
    return Version(
        target=target, files=files, plugin=plugin, plugin_root=root, is_published=published
    )
