"""A comment that may be a command."""

from datetime import datetime

from skillcomply.console import progress
from skillcomply.errors import EXIT_BAD_INPUT, EXIT_PASSED, InputError
from skillcomply.github.api import Api, GitHubError, Pull
from skillcomply.github.check import FAILURE_STANDS, Check, Request
from skillcomply.github.commands import HELP, Command, is_command, parse_command
from skillcomply.github.job import Job
from skillcomply.github.runner_io import annotate
from skillcomply.github.status import last_verdict, tolerated
from skillcomply.pipeline.agenda.comparison import Comparison
from skillcomply.report.markup import blocks, text


def on_comment(job: Job) -> int:
    event = job.event
    user = event["comment"].get("user") or {}
    is_bot = user.get("type") == "Bot" or user.get("login", "").endswith("[bot]")
    is_new = event.get("action") == "created" and "pull_request" in event["issue"]
    if is_bot or not is_new or not is_command(event["comment"].get("body") or ""):
        progress("This is no new command from a person on a pull request.")
        return EXIT_PASSED
    return _Conversation(job).obey()


class _Conversation:
    def __init__(self, job: Job) -> None:
        self._job, self._api = job, Api(job)
        self._comment, self._number = job.event["comment"], job.event["issue"]["number"]
        self._login = self._comment["user"]["login"]

    def obey(self) -> int:
        if not self._is_allowed():
            self._react("-1")  # and no reply, or anyone could make us write
            annotate("notice", f"Refused: {self._login} has no write permission here.")
            return EXIT_PASSED
        try:
            command = parse_command(self._comment["body"])
        except InputError as error:
            return self._refuse(error, HELP)
        if not (command.rerun or command.reason):
            self._react("+1")
            self._reply(HELP)
            return EXIT_PASSED
        pull = self._api.pull(self._number)
        check = Check(self._job, self._api, pull)
        try:
            self._check_commit(command, pull)
            comparison = check.comparison() if command.rerun and command.rerun.path else None
            if comparison:
                _check_path(command, comparison)
        except InputError as error:
            return self._refuse(error)
        self._react("eyes" if command.rerun else "+1")
        if command.reason:
            return check.run(
                Request(accepted_by=self._login, reason=command.reason, may_spend=False)
            )
        code = check.run(Request(rerun=command.rerun), comparison)
        if check.failure_stood:
            self._reply(FAILURE_STANDS)
        return code

    def _is_allowed(self) -> bool:
        try:
            return self._api.can_write(self._login)
        except GitHubError as error:
            annotate("warning", str(error))
            return False

    def _check_commit(self, command: Command, pull: Pull) -> None:
        """A fork can push at any moment, so a command must be about a commit that was seen."""
        if not pull.is_open:
            raise InputError("This pull request is closed.")
        if command.sha and command.sha != pull.head:
            raise InputError(
                f"The head is no longer `{command.sha[:7]}`. Read `{pull.head}`, and then give the "
                "command again with that commit."
            )
        # Re-running this job much later must not accept what was pushed in between.
        needs_sha = pull.is_fork or (command.reason and self._job.attempt > 1)
        if needs_sha and not command.sha and not (command.reason and self._has_seen_verdict(pull)):
            again = f"rerun {pull.head}" if command.rerun else f"accept {pull.head} REASON"
            raise InputError(f"Name the commit that you have read: `/skillcomply {again}`.")

    def _has_seen_verdict(self, pull: Pull) -> bool:
        written = datetime.fromisoformat(self._comment["created_at"])
        earlier = [status for status in self._api.statuses(pull.head) if status.at <= written]
        return last_verdict(earlier) is not None

    def _refuse(self, error: InputError, *more: str) -> int:
        annotate("error", str(error))
        self._react("confused")
        self._reply(blocks(text(str(error), 1000), *more))
        return EXIT_BAD_INPUT

    def _react(self, reaction: str) -> None:
        with tolerated():
            self._api.react(self._number, self._comment["id"], reaction)

    def _reply(self, body: str) -> None:
        with tolerated():
            marker = f"<!-- skillcomply reply: {self._comment['id']} -->"
            self._api.put_comment(self._number, marker, body)


def _check_path(command: Command, comparison: Comparison) -> None:
    paths = [change.target.path for change in comparison.changes]
    if command.rerun and not any(map(command.rerun.names, paths)):
        changed = ", ".join(f"`{path}`" for path in paths[:10]) or "none"
        raise InputError(f"`{command.rerun.path}` is not among the changed targets: {changed}.")
