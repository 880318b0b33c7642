"""What is installed beside a target: its plugin, and the skills and rules that it relies on."""

import os.path
import posixpath
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import unquote

from skillcomply.patterns import covers
from skillcomply.targets import plugins
from skillcomply.targets.bundle import folder_members, load_version
from skillcomply.targets.discover import discover
from skillcomply.targets.formats import MEMORY_FILES, SKILL_FILE
from skillcomply.targets.model import File, Target, Version
from skillcomply.targets.tree import Tree
from skillcomply.targets.trivia import EVALS

_MOST_PLUGIN_BYTES = 30 * 2**20
_MOST_MENTIONED = 12
# They serve the plugin's repository, and are no part of what it does.
_FOR_ITS_AUTHORS = re.compile(r"\.(?!claude-plugin/)|tests?/|node_modules/|[A-Z_-]+(\.md)?$")
_PLUGIN_EVALS = re.compile(r"([^/]+/[^/]+/(.*/)?)?evals/")
_COMPONENTS = re.compile(r"(\.claude-plugin|skills|agents|commands|hooks|scripts|bin|lib)/")
_LINK = re.compile(r"\]\(([^)\s#:]+)(?:#[^)]*)?\)|`([^`\s:]+\.md)`")
_NAME = re.compile(
    r"`/?([\w-]+)`|\*\*([\w-]+)\*\*|\b[\w-]+:([\w-]+)|(?<![\w./])/([\w-]+)(?![\w./])"
    r"|([\w-]+) (?:skill|agent|subagent)\b"
)


@dataclass(frozen=True)
class Plugin:
    root: str
    files: dict[str, File]  # from its root
    left_out: tuple[str, ...]


@dataclass(frozen=True)
class Company:
    plugin: Plugin | None = None
    others: tuple[Version, ...] = ()


class Neighbours:
    """The targets and plugins of one tree."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._plugins: dict[str, Plugin] = {}

    @cached_property
    def targets(self) -> dict[str, Target]:
        return {target.path: target for target in discover(self.tree)}

    def company(self, plugin_root: str | None, paths: Iterable[str]) -> Company:
        """Those of `paths` that this tree has."""
        plugin = None if plugin_root is None else self._plugin(plugin_root)
        versions = (load_version(self.tree, self.targets[p]) for p in paths if p in self.targets)
        outside = (each for each in versions if not plugin or each.plugin_root != plugin.root)
        return Company(plugin, tuple(outside))

    def _plugin(self, root: str) -> Plugin | None:
        if root not in self._plugins and plugins.has_manifest(self.tree, root):
            self._plugins[root] = self._read_plugin(root)
        return self._plugins.get(root)

    def _read_plugin(self, root: str) -> Plugin:
        members = {
            posixpath.relpath(path, root or "."): real
            for path, real in folder_members(self.tree, root).items()
        }
        has_servers = ".mcp.json" in members or plugins.manifest(self.tree, root).get("mcpServers")
        left_out = ["the plugin's MCP servers"] if has_servers else []
        files, size = {}, 0
        for name in sorted(members, key=lambda name: not _COMPONENTS.match(name)):
            if size > _MOST_PLUGIN_BYTES and not _COMPONENTS.match(name):
                left_out.append(f"the plugin's other files, from {name} on")
                break
            if not (_FOR_ITS_AUTHORS.match(name) or _PLUGIN_EVALS.match(name)):
                files[name] = self.tree.file(members[name])
                size += len(files[name].content)
        return Plugin(root, plugins.wiring(self.tree, root) | files, tuple(left_out))

    def relied_on(self, version: Version) -> tuple[list[str], list[str]]:
        """The targets that it links to or names, and theirs in turn; and what must be left out."""
        direct, loose = self._mentions(version)
        further = (self._mentions(load_version(self.tree, self.targets[p]))[0] for p in direct[:30])
        found = dict.fromkeys([*direct, *(path for paths in further for path in paths)])
        paths = [
            path
            for path in found
            if path != version.target.path
            if version.plugin is None or plugins.plugin_root(self.tree, path) != version.plugin_root
        ]
        return paths[:_MOST_MENTIONED], paths[_MOST_MENTIONED:] + loose

    def _mentions(self, version: Version) -> tuple[list[str], list[str]]:
        own, loose = version.target, []
        found: list[str] = []
        preloaded = re.findall(r"[\w-]+", version.header.text("skills"))
        found += [_nearest(own.path, self._by_name[n]) for n in preloaded if n in self._by_name]
        for name, text in version.texts.items():
            if not name.endswith(".md") or EVALS.search(name):
                continue
            for link, quoted in _LINK.findall(text):
                path = self._linked(
                    posixpath.dirname(version.path_of(name)), unquote(link or quoted)
                )
                if path in self.targets:
                    found.append(path)
                elif path and link and path not in version.files and version.plugin is None:
                    loose.append(path)
            for word in ("".join(groups) for groups in _NAME.findall(text)):
                if word != own.name and (namesakes := self._by_name.get(word)):
                    found.append(_nearest(own.path, namesakes))
        return list(dict.fromkeys(found)), list(dict.fromkeys(loose))

    def _linked(self, folder: str, link: str) -> str | None:
        for start in (folder, ""):
            place = self.tree.resolve(posixpath.normpath(posixpath.join(start, link.lstrip("/"))))
            for path in (place, posixpath.join(place, SKILL_FILE)) if place else ():
                if self.tree.mode(path):
                    return path
        return None

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        paths: dict[str, list[str]] = {}
        for target in self.targets.values():
            if target.kind != "rule":
                paths.setdefault(target.name, []).append(target.path)
        return paths

    def matching(self, globs: Sequence[str]) -> list[str]:
        return [path for path in self.targets if covers(globs, path)]

    def rules_beside(self, path: str) -> list[str]:
        """Those that a session would load with it: the project's own, and its collection's."""
        collection = re.match(r"(.*/)?rules/", path)
        folders = (".claude/", *([collection[0]] if collection else []))
        return [
            each.path
            for each in self.targets.values()
            if each.kind == "rule" and (each.path in MEMORY_FILES or each.path.startswith(folders))
        ]


def _nearest(path: str, others: list[str]) -> str:
    """Of a skill and its translations, the one in the same collection."""
    return max(others, key=lambda other: (len(os.path.commonpath([path, other])), -len(other)))
