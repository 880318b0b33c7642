"""The input `site`: adds a run outside a pull request to a static site, and tells of drift."""

from pathlib import Path

from skillcomply.errors import InputError
from skillcomply.github.job import Job
from skillcomply.github.runner_io import annotate, set_outputs, summarise
from skillcomply.report.markup import blocks, bullets, code, text
from skillcomply.runs.model import Place


def watches_for_drift(job: Job) -> bool:
    """Then no trial comes from the cache, which would hide a model that moved behind its name."""
    return bool(job.input("site")) and job.event_name in ("schedule", "workflow_dispatch")


def most_reports(job: Job) -> int | None:
    given = job.input("site_reports")
    if given and not given.isdecimal():
        raise InputError("The input `site_reports` must be a whole number from 0.")
    return int(given) if given else None


def update_site(job: Job) -> None:
    if not job.input("site"):
        return
    from skillcomply.site.build import build_site

    out = Path(job.variable("GITHUB_WORKSPACE"), job.input("site"))
    site = build_site([job.folder / "run"], out, most_reports(job))
    if site.problems:
        raise InputError(site.problems[0])
    drifts = site.new_drifts
    for each in drifts:
        words = f"{each.history.name}, {each.entry.series}: {each.words}"
        annotate("warning" if each.fell else "notice", words, Place(file=each.history.path))
    if drifts:
        lines = (f"{code(d.history.name)}, {text(d.entry.series)}: {text(d.words)}" for d in drifts)
        summarise(job, blocks("### Drift", bullets(lines)))
    has_fallen = any(each.fell for each in drifts)
    set_outputs(job, drift="fell" if has_fallen else "rose" if drifts else "none")
