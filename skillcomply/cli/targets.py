"""`list`."""

from argparse import Namespace
from typing import Any

from skillcomply.config import read_settings
from skillcomply.console import show, show_json
from skillcomply.pipeline.comparison import Comparison
from skillcomply.report.timeline import columns
from skillcomply.targets.discover import discover
from skillcomply.targets.git import Repository
from skillcomply.targets.locate import tree_around
from skillcomply.targets.model import Target
from skillcomply.text import one_line


def list_targets(options: Namespace) -> int:
    tree, folder = tree_around(options.dir)
    found: list[dict[str, Any]]
    if options.base:
        comparison = Comparison.of(Repository.required_around(tree.root), options.base, None)
        found = [
            _fields(change.target)
            | {"change": change.kind, "base_path": change.base and change.base.path}
            for change in comparison.changes
        ]
    else:
        scope = "" if tree.mode(folder) else folder
        found = [_fields(target) for target in discover(tree, read_settings(tree).exclude, scope)]
    found = [each for each in found if f"/{each['path']}/".startswith(f"/{folder}/") or not folder]
    if options.json:
        show_json({"targets": found})
    elif found:
        keys = ["change"] * bool(options.base) + ["kind", "name", "path"]
        rows = ([*(each[key] for key in keys), "; ".join(each["problems"])] for each in found)
        show(columns([one_line(cell) for cell in row] for row in rows))
    else:
        show(f"No skill, rule or agent definition {'changed' if options.base else 'was found'}.")
    return 0


def _fields(target: Target) -> dict[str, Any]:
    return target.model_dump(include={"path", "kind", "name", "problems"})
