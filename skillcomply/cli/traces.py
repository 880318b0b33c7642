"""`trace` and `grade`."""

from argparse import Namespace
from functools import cache
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any

from skillcomply.cli.common import clients_without_agent, setting_flags
from skillcomply.config import read_settings
from skillcomply.console import progress, show, show_json
from skillcomply.errors import EXIT_NOT_MEASURED, EXIT_PASSED, InputError
from skillcomply.exam.pins import parse_exam
from skillcomply.pipeline.clients import Clients
from skillcomply.pipeline.regrade import Regraded, regrade
from skillcomply.report import wording
from skillcomply.report.timeline import step_statuses, timeline
from skillcomply.targets.locate import tree_around
from skillcomply.text import count, read_file
from skillcomply.traces.model import Event
from skillcomply.traces.read import read_trace

_JOBS = 4
_EVENT_FIELDS = (
    "index kind action tool name input arguments output failed refused by_subagent turn".split()
)
_COMMAND_FIELDS = ("command", "reads", "writes", "ran", "in_doubt")


def trace(options: Namespace) -> int:
    data = read_file(options.file)
    try:
        found = read_trace(data)
    except InputError as error:
        raise InputError(f"{options.file}: {error}") from error
    if options.json:
        facts = found.model_dump(include={"format", "problem", "warnings", "cut_short"})
        show_json({**facts, "events": [_event_fields(event) for event in found.events]})
    else:
        show(
            f"{found.format}, {count(len(found.events), 'event')}\n{timeline(found, {}, width=100)}"
        )
    for warning in filter(None, (found.problem, *found.warnings)):
        progress(f"warning: {warning}")
    return EXIT_PASSED


def _event_fields(event: Event) -> dict[str, Any]:
    fields = {name: getattr(event, name) for name in _EVENT_FIELDS}
    fields["actions"] = sorted({action for part in event.parts for action in part.actions})
    fields["paths"] = list(dict.fromkeys(path for part in event.parts for path in part.paths))
    if event.action == "shell":
        fields["commands"] = [
            {name: getattr(part, name) for name in _COMMAND_FIELDS} for part in event.parts
        ]
    return fields


def grade(options: Namespace) -> int:
    exam = parse_exam(read_file(options.exam), str(options.exam))
    if options.labels and len(options.traces) > 1:
        raise InputError("--labels describes a single trace. Give one trace with it.")
    known = [scenario.id for scenario in exam.scenarios]
    if options.scenario and known and options.scenario not in known:
        raise InputError(
            f"The exam has no scenario {options.scenario!r}. It has: {', '.join(known)}."
        )
    traces = [(path, read_file(Path(path))) for path in options.traces]

    @cache
    def clients() -> Clients:
        tree, _ = tree_around(Path.cwd())
        settings = read_settings(tree).overridden(**setting_flags(options))
        return clients_without_agent(options, settings, tree.root)

    def one(path: str, data: bytes) -> Regraded:
        return regrade(exam, Path(path), data, clients, options.labels, options.scenario)

    first = one(*traces[0])  # by itself, so that the threads share its clients
    with ThreadPool(_JOBS) as pool:
        results = [first, *pool.starmap(one, traces[1:])]
    named = list(zip(options.traces, results, strict=True))
    if options.json:
        show_json({"traces": [_grade_fields(path, each) for path, each in named]})
    else:
        show("\n\n".join(_grade_text(path, each) for path, each in named))
    is_broken = any(each.grade is None for _, each in named)
    return EXIT_NOT_MEASURED if is_broken else EXIT_PASSED


def _grade_fields(path: str, result: Regraded) -> dict[str, Any]:
    return {
        "path": path,
        "score": result.grade and result.grade.score,
        "steps": [step.model_dump() for step in (result.grade.steps if result.grade else ())],
        "reason": result.reason,
        "cut_short": result.trace and result.trace.cut_short,
        "warnings": result.trace.warnings if result.trace else (),
    }


def _grade_text(path: str, result: Regraded) -> str:
    if not (result.grade and result.trace):
        return f"{path}: not measured: {result.reason}"
    notes = [result.reason, result.trace.cut_short and "cut short", *result.trace.warnings]
    title = "; ".join(filter(None, [wording.percent(result.grade.score), *notes]))
    return f"{path}: {title}\n{step_statuses(result.grade, '  ')}"
