"""Writes all of a run's reports into its folder."""

from pathlib import Path

from skillcomply.pages.badge import Badge
from skillcomply.pages.junit import render_junit
from skillcomply.pages.report import render_page
from skillcomply.report.publish import Reports
from skillcomply.runs.folder import BADGE, HTML, JUNIT, RunFolder


def publish(reports: Reports, root: Path) -> None:
    reports.write(root)
    folder = RunFolder(root)
    folder.write(JUNIT, render_junit(reports.result))
    folder.write(BADGE, Badge.of(reports.result).svg())
    folder.write(HTML, render_page(reports.run, reports.result))
