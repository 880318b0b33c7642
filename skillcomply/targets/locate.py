"""The targets that a path on the command line names."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path, PurePosixPath
from typing import Protocol

from skillcomply.errors import InputError
from skillcomply.targets.discover import describe, discover
from skillcomply.targets.formats import SKILL_FILE, kind_by_path
from skillcomply.targets.git import Repository
from skillcomply.targets.model import OUR_FOLDER, Target
from skillcomply.targets.tree import DiskTree, Tree, path_text

_SEE_LIST = "`skillcomply list` shows the targets here."


class Selection(Protocol):
    @property
    def include(self) -> Sequence[str]: ...

    @property
    def exclude(self) -> Sequence[str]: ...


def tree_around(path: Path) -> tuple[DiskTree, str]:
    """The project that holds `path`, and the path within it."""
    if not path.exists():
        raise InputError(f"{path} does not exist. {_SEE_LIST}")
    path = path.resolve()
    folder = path if path.is_dir() else path.parent
    if repository := Repository.around(folder):
        root = repository.root.resolve()
        ignored = path != root and _is_ignored(repository, path)
        tree = DiskTree(root, None if ignored else repository)
    else:
        marked = (parent for parent in (folder, *folder.parents) if (parent / OUR_FOLDER).is_dir())
        here = Path.cwd().resolve()
        tree = DiskTree(next(marked, here if path.is_relative_to(here) else folder))
    within = path_text(os.fsencode(path.relative_to(tree.root).as_posix()))
    return tree, "" if path == tree.root else within


def _is_ignored(repository: Repository, path: Path) -> bool:
    listed = repository.run(
        "ls-files", "--cached", "--others", "--exclude-standard", "--", str(path)
    )
    return not listed


def locate(
    arguments: Sequence[Path], settings_of: Callable[[Tree], Selection] | None = None
) -> tuple[DiskTree, list[Target]]:
    """The settings choose among the targets of a folder."""
    places = [tree_around(argument) for argument in arguments]
    tree = places[0][0]
    if len({each.root for each, _ in places}) > 1:
        roots = " and ".join(sorted({os.fspath(each.root) for each, _ in places}))
        raise InputError(f"These targets lie in different projects ({roots}). Run each by itself.")
    selection = settings_of(tree) if settings_of else None
    targets = {each.path: each for _, path in places for each in _named(tree, path, selection)}
    return tree, list(targets.values())


def _named(tree: DiskTree, path: str, selection: Selection | None) -> list[Target]:
    place = PurePosixPath(path)
    for folder in (place, *place.parents[:-1]):
        if tree.mode(main := str(folder / SKILL_FILE)):
            return [describe(tree, main, "skill")]
    if tree.mode(path):
        kind = kind_by_path(path) or kind_by_path(f"{tree.name}/{path}")
        if kind is None and (linked := [each for each in discover(tree) if each.path == path]):
            return [linked[0].model_copy(update={"copy_of": None, "translation_of": None})]
        if kind is None and place.suffix.lower() not in (".md", ".mdc"):
            raise InputError(f"{path} is not a skill, a rule or an agent definition. {_SEE_LIST}")
        return [describe(tree, path, kind or "rule")]
    chosen = discover(tree, selection.exclude, path, selection.include) if selection else []
    # To name a folder that the settings leave out is to want it all the same.
    if targets := chosen or discover(tree, folder=path):
        return targets
    raise InputError(f"{path or tree.root} holds no skill, rule or agent definition. {_SEE_LIST}")
