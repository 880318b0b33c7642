"""`list`."""

from argparse import Namespace
from typing import Any

from skillcomply.config import read_settings
from skillcomply.console import progress, show, show_json
from skillcomply.report.timeline import columns
from skillcomply.targets.discover import targets_of
from skillcomply.targets.git import Repository
from skillcomply.targets.locate import tree_around
from skillcomply.targets.model import Target
from skillcomply.targets.survey import Survey
from skillcomply.text import one_line

Entry = dict[str, Any]


def list_targets(options: Namespace) -> int:
    tree, folder = tree_around(options.dir)
    warnings: list[str] = []
    if options.base:
        from skillcomply.pipeline.comparison import Comparison  # slow to import

        comparison = Comparison.of(Repository.required_around(tree.root), options.base, None)
        found = [
            _fields(change.target)
            | {"change": change.kind, "base_path": change.base and change.base.path}
            for change in comparison.changes
        ]
    else:
        settings = read_settings(tree)
        survey = Survey(tree, settings.include, "" if tree.mode(folder) else folder)
        found = [_fields(target) for target in targets_of(survey, settings.exclude)]
        warnings = list(survey.near_misses(settings.exclude))
    found = [each for each in found if f"/{each['path']}/".startswith(f"/{folder}/") or not folder]
    if options.json:
        show_json({"targets": found, "warnings": warnings} if warnings else {"targets": found})
    elif found:
        show(_table(found))
    else:
        show(f"No skill, rule or agent definition {'changed' if options.base else 'was found'}.")
    for warning in warnings:
        progress(f"warning: {one_line(warning, 1000)}.")
    return 0


def _fields(target: Target) -> Entry:
    fields = {"path": target.path, "kind": target.kind, "name": target.name}
    originals = {"copy_of": target.copy_of, "translation_of": target.translation_of}
    return fields | {"problems": target.problems, "format": target.format} | originals


def _table(found: list[Entry]) -> str:
    keys = [key for key in ("change", "kind", "name", "path") if key in found[0]]
    rows = ([*(each[key] for key in keys), _remarks(each)] for each in found)
    table = columns([one_line(cell, 1000) for cell in row] for row in rows)
    problems = dict.fromkeys(problem for each in found for problem in each["problems"])
    warnings = "\n".join(f"warning: {one_line(problem, 1000)}." for problem in problems)
    return f"{table}\n\n{warnings}".rstrip()


def _remarks(entry: Entry) -> str:
    keys = (key for key in ("copy_of", "translation_of") if entry[key])
    return "; ".join(f"{key.replace('_', ' ')} {entry[key]}" for key in keys)
