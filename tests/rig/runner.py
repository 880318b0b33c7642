"""What GitHub's runner derives from an event: the run's record and the GITHUB_* variables."""

from tests.rig.state import WORKFLOW, id_of


def _ref_and_sha(github, event_name, payload):
    if event_name == "pull_request":
        pull = payload["pull_request"]
        assert pull["merge_commit_sha"], "GitHub starts no run for a conflicted pull request"
        return f"refs/pull/{pull['number']}/merge", pull["merge_commit_sha"]
    if event_name == "merge_group":
        return payload["merge_group"]["head_ref"], payload["merge_group"]["head_sha"]
    if event_name == "push":
        return payload["ref"], payload["after"]
    ref = payload.get("ref", f"refs/heads/{github.default_branch}")
    return ref, github.git.sha(ref)


def start_run(
    github, event_name, payload, run_id=None, run_attempt=1, path=WORKFLOW, keep_artifacts=False
):
    """Register a run with the fake, and return it with the variables that its steps get."""
    ref, sha = _ref_and_sha(github, event_name, payload)
    ref_name = ref.split("/", 2)[2]
    actor = payload.get("sender", {}).get("login", "alice")
    head = {"head_branch": ref_name, "head_sha": sha}
    base_ref = head_ref = ""
    if event_name == "pull_request":
        side = payload["pull_request"]["head"]
        base_ref, head_ref = payload["pull_request"]["base"]["ref"], side["ref"]
        source = side["repo"]["full_name"]
        head = {"head_repository": source, "head_branch": head_ref, "head_sha": side["sha"]}
    fields = {"run_attempt": run_attempt, "actor": actor, "conclusion": None}
    run = github.add_run(event_name, id=run_id, path=path, **head, **fields)
    # "Re-run all jobs" loses the earlier attempts' artifacts (actions/upload-artifact#585);
    # "Re-run failed jobs" keeps them.
    if not keep_artifacts:
        github.artifacts[:] = [a for a in github.artifacts if a.run_id != run.id]
    return run, {
        "GITHUB_ACTIONS": "true",
        "GITHUB_ACTOR": actor,
        "GITHUB_TRIGGERING_ACTOR": actor,
        "GITHUB_API_URL": github.api_url,
        "GITHUB_GRAPHQL_URL": f"{github.server_url}/graphql",
        "GITHUB_SERVER_URL": github.server_url,
        "GITHUB_EVENT_NAME": event_name,
        "GITHUB_REPOSITORY": github.repository,
        "GITHUB_REPOSITORY_ID": str(id_of(github.repository)),
        "GITHUB_REPOSITORY_OWNER": github.repository.split("/")[0],
        "GITHUB_REF": ref,
        "GITHUB_REF_NAME": ref_name,
        "GITHUB_REF_TYPE": "branch",
        "GITHUB_BASE_REF": base_ref,
        "GITHUB_HEAD_REF": head_ref,
        "GITHUB_SHA": sha,
        "GITHUB_RUN_ID": str(run.id),
        "GITHUB_RUN_ATTEMPT": str(run_attempt),
        "GITHUB_WORKFLOW_REF": f"{github.repository}/{path}@{ref}",
        "GITHUB_WORKFLOW_SHA": sha,
    }
