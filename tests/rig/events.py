"""Event payloads, built from what the fake GitHub holds at the moment of the call."""

from tests.rig import replies
from tests.rig.state import WORKFLOW, id_of

NO_COMMIT = "0" * 40


def _event(github, sender, **fields):
    common = {"repository": replies.repository(github), "sender": replies.user(github, sender)}
    return fields | common


def pull_request(github, number, action="opened", before=None, sender=None):
    """The pull request itself says whether it is from a fork, or by Dependabot."""
    pull = github.pulls[number]
    body = replies.pull_request(github, pull)
    event = _event(github, sender or pull.author, action=action, number=number, pull_request=body)
    if action == "synchronize":
        after = body["head"]["sha"]
        event |= {"before": before or github.git.sha(f"{after}^"), "after": after}
    return event


def issue_comment(github, number, body, user="alice", action="created", previous="Looks good."):
    """Also adds the comment. A number that is no pull request's is a plain issue."""
    comment = replies.comment(github, github.add_comment(number, body, user))
    issue = replies.issue(github, number)
    event = _event(github, user, action=action, issue=issue, comment=comment)
    if action == "edited":
        event["changes"] = {"body": {"from": previous}}
    return event


def workflow_run(github, run_id, action="completed"):
    run = github.runs[run_id]
    body = replies.workflow_run(github, run)
    workflow = {"id": id_of(run.path), "name": run.name, "path": run.path, "state": "active"}
    return _event(github, run.actor, action=action, workflow_run=body, workflow=workflow)


def merge_group(github, number):
    """Also makes the queue's branch, which holds the pull request merged into its base."""
    pull, base, head = github.pulls[number], github.base_sha(number), github.merge_sha(number)
    ref = f"refs/heads/gh-readonly-queue/{pull.base}/pr-{number}-{base}"
    github.git.git("update-ref", ref, head)
    group = {
        "base_ref": f"refs/heads/{pull.base}",
        "base_sha": base,
        "head_ref": ref,
        "head_sha": head,
        "head_commit": replies.simple_commit(github, head),
    }
    return _event(github, pull.author, action="checks_requested", merge_group=group)


def push(github, branch=None, before=None, sender="alice", forced=False):
    """A push of the branch's last commit, or of all since `before`; NO_COMMIT for a new branch."""
    branch = branch or github.default_branch
    after = github.tip(branch)
    before = before or github.git.sha(f"{after}^") or NO_COMMIT
    pushed = github.git.between(before, after) if github.git.sha(before) else [after]
    return _event(
        github,
        sender,
        ref=f"refs/heads/{branch}",
        before=before,
        after=after,
        created=before == NO_COMMIT,
        deleted=False,
        forced=forced,
        base_ref=None,
        compare=f"{github.server_url}/{github.repository}/compare/{before[:12]}...{after[:12]}",
        commits=[replies.simple_commit(github, sha) for sha in pushed],
        head_commit=replies.simple_commit(github, after),
        pusher={"name": sender, "email": f"{sender}@example.com"},
    )


def schedule(github, cron="17 3 * * 1"):
    """GitHub documents no `repository` or `sender` for this event, so nothing may need them."""
    return {"schedule": cron}


def workflow_dispatch(github, inputs=None, branch=None, sender="alice", path=WORKFLOW):
    ref = f"refs/heads/{branch or github.default_branch}"
    return _event(github, sender, ref=ref, inputs=inputs, workflow=path)
