"""Which targets repeat another: as the very same files, or in another language."""

import posixpath
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import partial

from skillcomply.errors import InputError
from skillcomply.targets.bundle import members
from skillcomply.targets.model import Target
from skillcomply.targets.translations import original_paths
from skillcomply.targets.tree import Tree


def mark_copies(tree: Tree, targets: Sequence[Target]) -> list[Target]:
    """The original is always one of `targets`."""
    kinds = {target.path: target.kind for target in targets}
    marks: dict[str, dict[str, str]] = {}
    for target in targets:
        same_kind = (p for p in original_paths(target.path) if kinds.get(p) == target.kind)
        if original := next(same_kind, None):
            marks[target.path] = {"translation_of": original}

    def rank(target: Target) -> tuple[object, ...]:
        """Copies for an agent's own folder are usually made from a plain one."""
        return target.path in marks, "/." in f"/{target.path}", target.path.count("/"), target.path

    for alike in _groups(targets, partial(_main_file, tree)):
        for group in _groups(alike, partial(_all_files, tree)):
            first, *copies = sorted(group, key=rank)
            marks |= {copy.path: {"copy_of": first.path} for copy in copies}
    return [
        each.model_copy(update=marks[each.path]) if each.path in marks else each for each in targets
    ]


def _groups(targets: Iterable[Target], key: Callable[[Target], Hashable]) -> Iterator[list[Target]]:
    groups: dict[Hashable, list[Target]] = {}
    for target in targets:
        try:
            groups.setdefault(key(target), []).append(target)
        except InputError:
            continue  # what can't be read is not known to be a copy
    return (group for group in groups.values() if len(group) > 1)


def _main_file(tree: Tree, target: Target) -> Hashable:
    real = tree.real_file(target.path)
    return (target.kind, target.format == "skill", tree.blob_id(real)) if real else target.path


def _all_files(tree: Tree, target: Target) -> Hashable:
    return frozenset(
        (posixpath.relpath(f"/{path}", f"/{target.folder}"), tree.stamp(real))
        for path, real in members(tree, target.path, target.format).items()
        if path != target.path
    )
