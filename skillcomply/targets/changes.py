"""Which targets differ between two trees."""

from collections.abc import Iterable, Sequence
from functools import cache

from skillcomply.frozen import Frozen
from skillcomply.patterns import covers
from skillcomply.targets.bundle import members
from skillcomply.targets.discover import describe, discover
from skillcomply.targets.formats import MEMORY_FILES
from skillcomply.targets.hooks import changed_hooks
from skillcomply.targets.model import ChangeKind, Target
from skillcomply.targets.tree import Tree
from skillcomply.text import decode

_ALIKE = 0.5  # git's own threshold for a rename


class Change(Frozen):
    base: Target | None
    head: Target | None
    moved_to: str | None = None  # a removed target's new path, which is no target's
    hooks: dict[str, str] = {}  # a digest of each changed hook of its plugin, by path

    @property
    def target(self) -> Target:
        target = self.head or self.base
        assert target
        return target

    @property
    def kind(self) -> ChangeKind:
        if self.base and self.head:
            return "modified" if self.base.path == self.head.path else "renamed"
        return "added" if self.head else "removed"


def find_changes(base: Tree, head: Tree, exclude: Sequence[str] = ()) -> list[Change]:
    before = {target.path: target for target in discover(base, exclude)}
    after = {target.path: target for target in discover(head)}
    for path in before.keys() - after.keys():
        # A file that lost the header which marked it as a target has changed, not gone.
        if head.mode(path) not in (None, "link"):
            after[path] = describe(head, path, before[path].kind)
    # On both sides, or a new SKILL.md could hide an edit to the folder that it is put in.
    skills = {after[p].folder for p in before.keys() & after.keys() if after[p].format == "skill"}

    pairs = [(before[path], after[path]) for path in before.keys() & after.keys()]
    removed = {path: before[path] for path in before.keys() - after.keys()}
    # An excluded path counts as the end of a move, so that moving there escapes no check.
    fresh = after.keys() - before.keys()
    added = {path: after[path] for path in fresh if not (covers(exclude, path) and base.mode(path))}
    pairs += [(removed.pop(a), added.pop(b)) for a, b in _pair(base, head, removed, added, added)]
    hooks = changed_hooks(base, head, pairs)
    changes = [
        Change(base=old, head=new, hooks=hooks.get(new.path, {}))
        for old, new in pairs
        if new.path in hooks
        or set(old.aliases) - set(new.aliases)
        or _fingerprint(base, old, skills) != _fingerprint(head, new, skills)
    ]
    strays = _stray_files(base, head, after.values()) if removed else []
    moves = dict(_pair(base, head, removed, strays, {}))
    changes += [
        Change(base=old, head=None, moved_to=moves.get(old.path)) for old in removed.values()
    ]
    changes += [
        Change(base=None, head=new) for new in added.values() if not covers(exclude, new.path)
    ]
    return sorted(changes, key=lambda change: change.target.path)


def _fingerprint(tree: Tree, target: Target, skills: set[str]) -> dict[str, tuple[object, ...]]:
    """A skill inside another answers for its own files."""
    start = len(target.folder)

    def is_inner(path: str) -> bool:
        folders = (path[:end] for end, each in enumerate(path) if each == "/" and end > start)
        return target.format == "skill" and not skills.isdisjoint(folders)

    return {
        path: (tree.mode(real), tree.blob_id(real))
        for path, real in members(tree, target).items()
        if not is_inner(path)
    }


def _stray_files(base: Tree, head: Tree, targets: Iterable[Target]) -> list[str]:
    """New Markdown files that belong to no target."""
    owned = {path for target in targets for path in members(head, target)}
    new = (path for path in head.under() if ".md" in path.lower() and not base.mode(path))
    return [path for path in new if path not in owned]


def _pair(
    base: Tree,
    head: Tree,
    removed: dict[str, Target],
    new_paths: Iterable[str],
    new_targets: dict[str, Target],
) -> list[tuple[str, str]]:
    """Old and new paths that hold the same file, by shared lines and by name."""

    @cache
    def lines(tree: Tree, path: str) -> frozenset[str]:
        return frozenset(decode(tree.read_if_present(path) or b"").split("\n")) - {"", "---"}

    def likeness(old: Target, path: str) -> float:
        was, now = lines(base, old.path), lines(head, path)
        shared = len(was & now) / max(len(was), len(now), 1)
        new = new_targets.get(path)
        namesake = new and (new.kind, new.name) == (old.kind, old.name)
        return shared + (_ALIKE if namesake and old.name not in MEMORY_FILES else 0)

    scored = [(likeness(old, new), old.path, new) for new in new_paths for old in removed.values()]
    pairs: dict[str, str] = {}
    for _, old, new in sorted((each for each in scored if each[0] >= _ALIKE), reverse=True):
        if old not in pairs and new not in pairs.values():
            pairs[old] = new
    return list(pairs.items())
