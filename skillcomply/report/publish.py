"""Writes a run's result and reports into its folder."""

from dataclasses import dataclass
from pathlib import Path

from skillcomply.report.comment import render_comment
from skillcomply.report.markdown import render_report
from skillcomply.runs.folder import COMMENT, REPORT, RESULT, RunFolder
from skillcomply.runs.model import Run
from skillcomply.verdicts.assess import assess
from skillcomply.verdicts.result import Result


@dataclass(frozen=True)
class Reports:
    run: Run
    result: Result
    comment: str
    report: str

    @classmethod
    def of(cls, run: Run) -> "Reports":
        result = assess(run)
        return cls(run, result, render_comment(run, result), render_report(run, result))

    def write(self, root: Path) -> None:
        folder = RunFolder(root)
        folder.write(RESULT, self.result.model_dump_json(indent=2) + "\n")
        folder.write(COMMENT, self.comment)
        folder.write(REPORT, self.report)
