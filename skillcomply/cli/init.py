"""`init`."""

import json
import re
from argparse import Namespace
from pathlib import Path

from skillcomply.config import SETTINGS_PATH
from skillcomply.console import show, show_json
from skillcomply.errors import InputError
from skillcomply.runs.files import write_text
from skillcomply.targets.git import Repository

_TEMPLATES = Path(__file__).parents[1] / "github" / "templates"
_PLACEHOLDER = "OWNER/skillcomply@v1"
_PLACES = {
    "skillcomply.yml": ".github/workflows/skillcomply.yml",
    "skillcomply-forks.yml": ".github/workflows/skillcomply-forks.yml",
    "config.yml": SETTINGS_PATH,
}
_STEPS = (
    "Add the model key as the Actions secret ANTHROPIC_API_KEY:\n"
    "     gh secret set ANTHROPIC_API_KEY",
    "Merge these files into {branch}. Commands by comment work only from there.",
    "After the first run, require the status `skillcomply` in the rules for {branch}.\n"
    "   Don't require a job: a rerun or an acceptance can't turn a job green.",
    "Add these lines to CODEOWNERS and require their review, since whoever can edit the\n"
    "   workflow can pass the check:\n"
    "     /.github/       @YOUR-TEAM\n"
    "     /.skillcomply/  @YOUR-TEAM",
)


def init(options: Namespace) -> int:
    repository = Repository.around(options.dir)
    if not repository:
        raise InputError(f"{options.dir} is not in a git repository. Run this in your clone.")
    action, branch = options.action or _PLACEHOLDER, _default_branch(repository)
    if not re.fullmatch(r"[\w.-]+/[\w./-]+@[\w./-]+|\./[\w./-]*", action):
        raise InputError(f"{action!r} names no action. Write it as OWNER/REPO@REF.")

    if options.shards is not None and not 2 <= options.shards <= 256:
        raise InputError("--shards must be a number from 2 to 256.")

    written, kept = [], []
    for template, place in _PLACES.items():
        path = repository.root / place
        if path.exists() or path.is_symlink():
            kept.append(place)
            continue
        quoted = branch if re.fullmatch(r"main|master", branch) else json.dumps(branch)
        if options.shards and template == "skillcomply.yml":
            template = "skillcomply-shards.yml"
        text = (_TEMPLATES / template).read_text("utf-8")
        text = text.replace("shards: 8", f"shards: {options.shards}")
        write_text(path, text.replace(_PLACEHOLDER, action).replace("[main]", f"[{quoted}]"))
        written.append(place)

    steps = [step.format(branch=branch) for step in _STEPS]
    if action == _PLACEHOLDER:
        steps.insert(0, "In both workflows, replace OWNER with the account that hosts the action.")
    if options.json:
        show_json({"written": written, "kept": kept, "next": steps})
    else:
        files = [f"Wrote {p}" for p in written] + [f"Left {p} as it is" for p in kept]
        show("\n".join([*files, "", *(f"{n}. {step}" for n, step in enumerate(steps, 1))]))
    return 0


def _default_branch(repository: Repository) -> str:
    if remote := repository.ask("symbolic-ref", "--short", "refs/remotes/origin/HEAD"):
        return remote.removeprefix("origin/")
    usual = (name for name in ("main", "master") if repository.find_commit(name))
    return next(usual, None) or repository.ask("symbolic-ref", "--short", "HEAD") or "main"
