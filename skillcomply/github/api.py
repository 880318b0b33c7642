"""GitHub's REST API, through PyGithub, with retries that are safe for each call."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from itertools import islice
from typing import Any, Literal, TypeVar

import requests
from github import Auth, Github, GithubException

from skillcomply.console import progress
from skillcomply.errors import InputError, MeasurementError
from skillcomply.github.job import Job
from skillcomply.redaction import redact
from skillcomply.text import one_line

Answer = TypeVar("Answer")
State = Literal["pending", "success", "failure", "error"]

_WAITS = (1, 2, 5, 15, 40)
_LONGEST_WAIT = 90
_DESCRIPTION_CHARACTERS = 140
_MOST_ARTIFACTS = 100
_MOST_ARTIFACT_BYTES = 500 * 2**20


class GitHubError(MeasurementError):
    def __init__(self, doing: str, status: int | None, said: str) -> None:
        remedy = " Check the workflow's `permissions`." if status in (401, 403, 404) else ""
        super().__init__(
            f"GitHub would not let us {doing} ({status or 'no answer'}: {said}).{remedy}"
        )


@dataclass(frozen=True)
class Pull:
    number: int
    head: str
    base: str
    base_branch: str
    is_fork: bool
    author: str = ""
    is_open: bool = True

    @classmethod
    def of(cls, fields: dict[str, Any], repository: str) -> "Pull":
        head, base = fields["head"], fields["base"]
        # A deleted fork's repository is null.
        source = (head.get("repo", {"full_name": repository}) or {}).get("full_name", "")
        return cls(
            number=fields["number"],
            head=head["sha"],
            base=base["sha"],
            base_branch=base["ref"],
            is_fork=source.lower() != repository.lower(),
            author=(fields.get("user") or {}).get("login", ""),
            is_open=fields.get("state", "open") == "open",
        )


@dataclass(frozen=True)
class Status:
    state: str
    url: str | None
    at: datetime


@dataclass(frozen=True)
class Artifact:
    id: int
    run: str  # the id of the run that uploaded it
    event: str  # of that run


class Api:
    def __init__(self, job: Job) -> None:
        if not job.token:
            raise InputError("The input `github_token` is empty. Leave it out to use the job's.")
        self._job = job
        self._runs: dict[int, dict[str, Any]] = {}
        # PyGithub's own retries repeat a POST at once, which would post a comment many times.
        github = Github(
            auth=Auth.Token(job.token),
            base_url=job.api_url,
            retry=None,
            lazy=True,
            per_page=100,
            seconds_between_requests=None,
            seconds_between_writes=None,
        )
        self._repository = github.get_repo(job.repository)

    def _call(self, doing: str, call: Callable[[], Answer]) -> Answer:
        waits = iter(_WAITS)
        while True:
            try:
                return call()
            except (GithubException, requests.RequestException) as error:
                status, headers, said = _failure(error)
                wait = _wait(status, headers, said, next(waits, None))
                if wait is None:
                    raise GitHubError(doing, status, said) from None
                time.sleep(wait)

    def pull(self, number: int) -> Pull:
        fields = self._call(
            "read the pull request", lambda: self._repository.get_pull(number).raw_data
        )
        return Pull.of(fields, self._job.repository)

    def open_pull_at(self, sha: str, **filters: Any) -> Pull | None:
        def find() -> list[int]:
            pulls = self._repository.get_pulls(state="open", **filters)
            return [pull.number for pull in pulls if pull.head.sha == sha]

        return next(map(self.pull, self._call("list the pull requests", find)), None)

    def can_write(self, login: str) -> bool:
        ask = partial(self._repository.get_collaborator_permission, login)
        return self._call("check the commenter's permission", ask) in ("admin", "maintain", "write")

    def statuses(self, sha: str) -> list[Status]:
        """Ours, newest first."""

        def read() -> list[Status]:
            return [
                Status(each.state, each.target_url, each.created_at)
                for each in self._repository.get_commit(sha).get_statuses()
                if each.context.lower() == self._job.status_name.lower()
            ]

        return self._call("read the commit's statuses", read)

    def set_status(self, sha: str, state: State, description: str) -> None:
        plain = "".join(
            each for each in redact(description) if ord(each) <= 0xFFFF
        )  # or GitHub balks
        fields = {
            "target_url": self._job.run_url,
            "description": one_line(plain, _DESCRIPTION_CHARACTERS),
            "context": self._job.status_name,
        }
        post = self._repository.get_commit(sha).create_status
        self._call("set the status", partial(post, state, **fields))

    def put_comment(
        self, number: int, marker: str, body: str, may_create: bool = True, head: str | None = None
    ) -> None:
        """Edits our comment that starts with `marker`, or else creates it.

        With `head`, it does nothing once the pull request has moved on from that commit.
        """
        author = self._job.input("comment_author") or "github-actions[bot]"
        text = redact(f"{marker}\n{body}")

        # Each try lists again, since a POST that failed may have gone through.
        def put() -> None:
            issue = self._repository.get_issue(number)
            ours = [
                each
                for each in issue.get_comments()
                if each.body.startswith(marker) and each.user and each.user.login == author
            ]
            if not (ours or may_create):
                return
            if head and self._repository.get_pull(number).head.sha != head:
                progress("The pull request has a newer head, whose own run will comment.")
            elif not ours:
                issue.create_comment(text)
            elif ours[0].body != text:
                ours[0].edit(text)
            for twin in ours[1:]:  # from two runs that raced
                twin.delete()

        self._call("comment", put)

    def react(self, number: int, comment: int, reaction: str) -> None:
        def post() -> None:
            self._repository.get_issue(number).get_comment(comment).create_reaction(reaction)

        self._call("react to the command", post)

    def own_artifacts(self, name: str) -> Iterator[Artifact]:
        """Newest first, and only from this workflow's runs of this repository's own code."""

        def listing() -> list[tuple[int, int]]:
            found = islice(self._repository.get_artifacts(name=name), _MOST_ARTIFACTS)
            return [(a.id, a.workflow_run.id) for a in found if a.name == name and not a.expired]

        for artifact, run_id in sorted(self._call("list artifacts", listing), reverse=True):
            if run_id not in self._runs:
                read = partial(self._run_fields, run_id)
                self._runs[run_id] = self._call("read a workflow run", read)
            run = self._runs[run_id]
            source = (run.get("head_repository") or {}).get("full_name", "")
            is_ours = source.lower() == self._job.repository.lower()
            if is_ours and run["path"].partition("@")[0] == self._job.workflow_path:
                yield Artifact(artifact, str(run_id), run["event"])

    def _run_fields(self, run_id: int) -> dict[str, Any]:
        return self._repository.get_workflow_run(run_id).raw_data

    def download(self, artifact: Artifact) -> bytes:
        job = self._job
        url = f"{job.api_url}/repos/{job.repository}/actions/artifacts/{artifact.id}/zip"

        # PyGithub can't follow the redirect to storage. requests does, and drops the token there.
        def get() -> bytes:
            headers = {"Authorization": f"Bearer {job.token}"}
            with requests.get(url, headers=headers, timeout=60, stream=True) as response:
                response.raise_for_status()
                return bytes(response.raw.read(_MOST_ARTIFACT_BYTES, decode_content=True))

        return self._call("download an artifact", get)


def _failure(error: Exception) -> tuple[int | None, dict[str, str], str]:
    if isinstance(error, GithubException):
        said = error.data.get("message", "") if isinstance(error.data, dict) else ""
        headers = {name.lower(): str(value) for name, value in (error.headers or {}).items()}
        return error.status, headers, one_line(str(said), 150)
    if isinstance(error, requests.HTTPError) and error.response is not None:
        headers = {name.lower(): value for name, value in error.response.headers.items()}
        return error.response.status_code, headers, error.response.reason
    return None, {}, type(error).__name__


def _wait(
    status: int | None, headers: dict[str, str], said: str, usual: int | None
) -> float | None:
    """Seconds until the next try, or None to give up."""
    retry_after, reset = headers.get("retry-after", ""), headers.get("x-ratelimit-reset", "")
    is_spent = headers.get("x-ratelimit-remaining") == "0"
    is_limited = status == 403 and (retry_after or is_spent or "rate limit" in said.lower())
    if usual is None or not (status is None or status == 429 or status >= 500 or is_limited):
        return None
    wait: float = usual
    if retry_after.isdecimal():
        wait = int(retry_after)
    elif is_spent and reset.isdecimal():
        wait = max(usual, int(reset) - time.time())
    return wait if wait <= _LONGEST_WAIT else None
