"""Claude Code plugins: the folders that hold a `.claude-plugin/plugin.json`."""

import json
import posixpath
import re
from pathlib import PurePosixPath
from typing import Any

from skillcomply.targets.tree import Tree
from skillcomply.text import decode

MANIFEST = ".claude-plugin/plugin.json"

_LOADED = re.compile(r"skills/[^/]+/SKILL\.md|agents/.+\.md")
_OWN_FILE = re.compile(r"CLAUDE_PLUGIN_ROOT\}?\\?\"?/([\w./-]+)")
_WIRING_KEYS = ("name", "hooks", "skills", "agents")


def plugin_root(tree: Tree, path: str) -> str | None:
    """The folder of the plugin through which the agent would load this file."""
    for folder in PurePosixPath(path).parents:
        if _LOADED.fullmatch(posixpath.relpath(path, folder)) and tree.mode(str(folder / MANIFEST)):
            return "" if str(folder) == "." else str(folder)
    return None


def is_listed(tree: Tree, path: str) -> bool:
    """Whether a manifest or a marketplace above it may load it from a place of its own choosing."""
    for folder in PurePosixPath(path).parents:
        inner = PurePosixPath(path).relative_to(folder)
        for name in (MANIFEST, ".claude-plugin/marketplace.json"):
            text = decode(tree.read_if_present(str(folder / name)) or b"")
            listed = {posixpath.normpath(each) for each in re.findall(r'"(\./[^"]*)"', text)}
            if any(str(place) in listed for place in (inner, *inner.parents[:-1])):
                return True
    return False


def plugin_roots(tree: Tree) -> set[str]:
    manifests = (path for path in tree.under() if f"/{path}".endswith(f"/{MANIFEST}"))
    return {path.removesuffix(MANIFEST).rstrip("/") for path in manifests}


def manifest(tree: Tree, root: str) -> dict[str, Any]:
    try:
        fields = json.loads(decode(tree.read_if_present(posixpath.join(root, MANIFEST)) or b""))
    except (ValueError, RecursionError):
        return {}
    return fields if isinstance(fields, dict) else {}


def plugin_name(tree: Tree, root: str) -> str:
    return str(manifest(tree, root).get("name") or posixpath.basename(root) or tree.name)


def wiring(tree: Tree, root: str) -> dict[str, str]:
    """The text of the plugin's hooks, by path, with the part of its manifest that loads things."""
    fields = manifest(tree, root)
    texts = {posixpath.join(root, MANIFEST): json.dumps([fields.get(key) for key in _WIRING_KEYS])}

    def add(path: str) -> None:
        if path not in texts and (content := tree.read_if_present(path)) is not None:
            texts[path] = decode(content)

    declared = fields.get("hooks")
    for name in declared if isinstance(declared, list) else [declared]:
        if isinstance(name, str):
            add(posixpath.normpath(posixpath.join(root, name)))
    for path in tree.under(posixpath.join(root, "hooks")):
        if not path.endswith("README.md"):
            add(path)
    for name in _OWN_FILE.findall("\n".join(texts.values())):
        if not _LOADED.fullmatch(name):  # a target answers for its own text
            add(posixpath.normpath(posixpath.join(root, name)))
    return texts
