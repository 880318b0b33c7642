"""Outcome checks, in a real sandbox with no agent."""

import pytest

from skillcomply.errors import MeasurementError
from skillcomply.exam.outcomes import Outcome, share_passed
from skillcomply.sandbox.archive import archive
from skillcomply.sandbox.base import Output
from skillcomply.targets.model import File
from skillcomply.trials.outcomes import check_outcomes
from tests.sandbox.test_commands import local_sandbox
from tests.support.engine import sandbox_of

FILES = {
    "ch/1.md": "One.\n",
    "ch/2.md": "Two\nlines.\n",
    "ch/10.md": "Ten 4",
    "book.md": "\ufeffOne.\r\n\r\nTwo lines.\r\nTen 4\r\n",
    "shuffled.md": "Ten 4\nOne.\nTwo\nlines.",
    "edited.md": "One.\nTwo\nlines.\nTen 42",
    "n/a": "part-1: 1,000.5",
    "n/b": "-0.25",
    "n/total": "2 parts, total 1000.25.",
}
PASSING = [
    {"file": "book.md", "has": r"^One\.$", "lacks": "TODO"},
    {"file": "book.md", "made_of": "ch/*.md", "by": "joining"},
    {"file": "{shuffled,book}.md", "made_of": "ch/**"},
    {"file": "n/total", "made_of": "n/*", "by": "sum"},
    {"run": '"$CHECKS/in/side"; sleep 30 &', "files": {"in/side": "#!/bin/sh\nls"}, "has": "^ch$"},
]
FAILING = [
    ({"file": "*.txt"}, "no file matches *.txt"),
    ({"file": "ch/*", "has": r"\.$"}, "ch/10.md lacks"),
    ({"file": "shuffled.md", "made_of": "ch/*", "by": "joining"}, "text of ch/1.md in its place"),
    ({"file": "edited.md", "made_of": "ch/*"}, "lacks a line of ch/10.md: Ten 4"),
    ({"file": "book.md", "made_of": "parts/*"}, "no file matches parts/*"),
    ({"run": "echo broken >&2; false; true"}, "exited with 1: broken"),
    ({"run": "sleep 30", "seconds": 1}, "did not end in 1 s"),
]


@pytest.mark.parametrize(
    "opened", [local_sandbox, pytest.param(sandbox_of, marks=pytest.mark.docker)]
)
def test_checks_on_the_final_workspace(opened):
    checks = [Outcome(id="o", **fields) for fields in (*PASSING, *(each for each, _ in FAILING))]
    with opened() as sandbox:
        files = {path: File(content=text.encode()) for path, text in FILES.items()}
        sandbox.run(["tar", "-xf", "-"], {}, archive(files), 60)
        results = check_outcomes(sandbox, checks)
    assert [each.passed for each in results] == [True] * len(PASSING) + [False] * len(FAILING)
    for result, (_, detail) in zip(results[len(PASSING) :], FAILING, strict=True):
        assert detail in result.detail


class Broken:
    def __init__(self, answer):
        self.answer = answer

    def run(self, *_):
        if isinstance(self.answer, Exception):
            raise self.answer
        return self.answer


@pytest.mark.parametrize("answer", [MeasurementError("it is gone"), Output(fault="it is gone")])
def test_a_check_that_could_not_run_has_not_failed(answer):
    results = check_outcomes(Broken(answer), [Outcome(id="o", run="true")])
    assert (results[0].passed, results[0].detail) == (None, "it could not be checked: it is gone")
    assert share_passed(results) is None
