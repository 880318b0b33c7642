"""Runs outside a pull request. They fill the cache with the trials that will serve as base."""

from skillcomply.config import read_settings
from skillcomply.console import progress
from skillcomply.errors import EXIT_NOT_MEASURED, EXIT_PASSED, InputError
from skillcomply.exam.pins import pin_path
from skillcomply.github.check import deliver, job_options, keep_trials
from skillcomply.github.history import History
from skillcomply.github.job import Job
from skillcomply.pipeline.measure import measure
from skillcomply.pipeline.standing import agenda_for
from skillcomply.report.publish import Reports
from skillcomply.targets.changes import find_changes
from skillcomply.targets.discover import discover
from skillcomply.targets.tree import CommitTree


def on_push(job: Job) -> int:
    event = job.event
    if (
        event.get("deleted")
        or event["ref"] != f"refs/heads/{event['repository']['default_branch']}"
    ):
        progress("Only the default branch's trials can serve every pull request as its base.")
        return EXIT_PASSED
    return fill_baselines(job, event["after"], event["before"].strip("0") and event["before"])


def on_schedule(job: Job) -> int:
    return fill_baselines(job, job.variable("GITHUB_SHA"), "")


def fill_baselines(job: Job, commit: str, before: str) -> int:
    """For the targets that changed since `before`, or else for all."""
    history = History(job)
    history.require(commit)
    tree = CommitTree(history.repository, commit)
    settings = read_settings(tree).overridden(**job.flags)
    targets = discover(tree, settings.exclude, include=settings.include)
    if before:
        try:
            history.require(before)
        except InputError:
            progress("The commit before this push is gone, so there is nothing to go by.")
            return EXIT_PASSED
        old = CommitTree(history.repository, before)
        changes = find_changes(old, tree, settings.exclude, settings.include)
        changed = {change.target.path for change in changes}
        pins = {t.path: {x.read_if_present(pin_path(t.path)) for x in (old, tree)} for t in targets}
        targets = [each for each in targets if each.path in changed or len(pins[each.path]) > 1]

    agenda = agenda_for(tree, targets, settings.overridden(trials=settings.baseline_trials))
    keep_trials(job, agenda)
    reports = Reports.of(measure(agenda, job_options(job)))
    deliver(job, reports)
    result = reports.result
    # A large collection takes several budgets to fill, and that is no fault.
    has_progressed = any(target.head.trials > target.head.cached for target in result.targets)
    return (
        EXIT_PASSED
        if result.exit_code == EXIT_NOT_MEASURED and has_progressed
        else result.exit_code
    )
