"""The one commit status: pending first, and always settled."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

from skillcomply.errors import EXIT_GATE_FAILED, EXIT_PASSED
from skillcomply.github.api import Api, GitHubError, State, Status
from skillcomply.github.job import Job
from skillcomply.github.runner_io import annotate, set_outputs
from skillcomply.runs.files import write_text

_OWED = "owed-status.json"
_UNFINISHED = "The job was cancelled or broke off before a verdict. Run it again."


def state_for(exit_code: int) -> State:
    if exit_code == EXIT_PASSED:
        return "success"
    return "failure" if exit_code == EXIT_GATE_FAILED else "error"


def last_verdict(statuses: list[Status]) -> Status | None:
    return next((each for each in statuses if each.state in ("success", "failure")), None)


@contextmanager
def tolerated() -> Iterator[None]:
    """With a read-only token the job's summary and exit code still give the verdict."""
    try:
        yield
    except GitHubError as error:
        annotate("warning", str(error))


class CommitStatus:
    """What is still owed to GitHub lies in a file, for the clean-up step."""

    def __init__(self, job: Job, api: Api, sha: str) -> None:
        self._job, self._api, self._sha = job, api, sha
        self._owed = job.folder / _OWED
        self.is_silent = False

    def begin(self, is_pending: bool = False) -> None:
        if self.is_silent:
            return
        self._owe("error", _UNFINISHED)
        if not is_pending:
            with tolerated():
                self._api.set_status(self._sha, "pending", "Comparing base and head")

    def leave_pending(self) -> None:
        """For a later job to settle."""
        set_outputs(self._job, status="pending")
        self._owed.unlink(missing_ok=True)

    def settle(self, state: State, description: str) -> None:
        set_outputs(self._job, status=state)
        if self.is_silent:
            return
        self._owe(state, description)
        with tolerated():
            self._api.set_status(self._sha, state, description)
            self._owed.unlink()

    def _owe(self, state: State, description: str) -> None:
        write_text(self._owed, json.dumps([self._sha, state, description]))


def settle_what_is_owed(job: Job) -> None:
    owed = job.folder / _OWED
    if not owed.exists():
        return
    sha, state, description = json.loads(owed.read_text("utf-8"))
    api = Api(job)
    with tolerated():
        latest = next(iter(api.statuses(sha)), None)
        # A newer run of the same commit has the last word.
        if latest is None or latest.url == job.run_url or description != _UNFINISHED:
            api.set_status(sha, state, description)
        owed.unlink()
