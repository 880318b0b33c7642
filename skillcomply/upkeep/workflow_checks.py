"""Whether the workflows that use the action grant its token enough."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from skillcomply.text import decode, one_line, read_file
from skillcomply.traces.jsonlines import mapping, mappings
from skillcomply.upkeep.finding import Finding
from skillcomply.yamlfile import Limits, load_text

_NEEDED = {"contents": "read", "actions": "read", "pull-requests": "write", "statuses": "write"}
_ACTION = re.compile(r"[^/]+/skillcomply@|\./(.*/)?skillcomply/?$", re.IGNORECASE)


def check_workflows(root: Path) -> Iterator[Finding]:
    files = sorted(p for p in (root / ".github/workflows").glob("*.y*ml") if p.is_file())
    findings = [found for file in files if (found := _check(file, root))]
    none = "None uses the action. `skillcomply init` writes one."
    yield from findings or [Finding("workflow", "skipped", none)]


def _check(file: Path, root: Path) -> Finding | None:
    name, text = file.relative_to(root).as_posix(), decode(read_file(file))
    if "skillcomply" not in text.lower():
        return None
    try:
        workflow = mapping(load_text(text, Limits()))
    except yaml.YAMLError as error:
        said = one_line(str(getattr(error, "problem", error)))
        return Finding("workflow", "failed", f"{name} is not valid YAML ({said}). Correct it.")
    jobs = [job for job in map(mapping, mapping(workflow.get("jobs")).values()) if _uses(job)]
    if not jobs:
        return None
    if any(each.startswith("OWNER/") for job in jobs for each in _uses(job)):
        remedy = "Replace OWNER with the account that hosts the action."
        return Finding("workflow", "failed", f"{name} still names OWNER/skillcomply. {remedy}")
    # Of a sharded run's jobs, one posts the results.
    grants = [job.get("permissions", workflow.get("permissions")) for job in jobs]
    if not (lacks := min(map(_lacking, grants), key=len)):
        return Finding("workflow", "ok", f"{name} grants the token all that it needs.")
    remedy = f"Add {', '.join(lacks)} to the job's `permissions`."
    if None in grants:
        return Finding("workflow", "warning", f"{name} relies on the default token. {remedy}")
    return Finding("workflow", "failed", f"{name} grants the token too little. {remedy}")


def _uses(job: dict[str, Any]) -> list[str]:
    actions = (str(step.get("uses")) for step in mappings(job.get("steps")))
    return list(filter(_ACTION.match, actions))


def _lacking(granted: object) -> list[str]:
    whole = str(granted).removesuffix("-all")  # as in `permissions: write-all`
    return [
        f"`{scope}: {level}`"
        for scope, level in _NEEDED.items()
        if mapping(granted).get(scope, whole) not in (level, "write")
    ]
