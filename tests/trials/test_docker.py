"""The real container, as the agent sees it from inside."""

import json
import re
import tomllib

import pytest

from skillcomply.sandbox.containers import RUN_LABEL, connect
from tests.support.engine import containers_of, wait_until
from tests.support.model import bash
from tests.support.project import cli, everything_in
from tests.support.samples import ROOT, pinned_rule
from tests.support.trials import outputs, run_trial

TOKEN = "ghs_not0for0the0sandbox"


def test_the_image_and_the_local_sandbox_pin_one_version_of_the_agent():
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"][
        "optional-dependencies"
    ]
    assert (
        re.findall(r"claude-agent-sdk==\S+", (ROOT / "Dockerfile").read_text()) == extras["claude"]
    )


@pytest.mark.docker
def test_an_agent_that_looks_around_finds_no_secret_no_exam_and_no_network(
    project, model, monkeypatch
):
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
    project.commit(pinned_rule())
    places = "/workspace /home /tmp /etc /run /var/tmp /root"
    model.script = [
        bash("env; cat /proc/[0-9]*/environ 2>/dev/null | tr '\\0' '\\n' | sort -u"),
        bash(
            f"grep -rIhoE 'sk-tes[t]-.*|gh[s]_.*|note_chang[e]' {places} 2>/dev/null; echo searched"
        ),
        bash("ls /sys/class/net"),
    ]
    done = cli("run", "CLAUDE.md", "--trials", 1, "--out", project.out, "--json")
    assert (done.code, done.target["head"]["trials"]) == (0, 1)

    # What the model was told is not redacted, as the stored trace is.
    blocks = [
        b for m in model.requests[-1]["messages"] if m["role"] == "user" for b in m["content"]
    ]
    environment, search, interfaces = (b["content"] for b in blocks if b["type"] == "tool_result")
    assert "ANTHROPIC_API_KEY=dummy-" in environment
    assert (search.split("\n")[0], interfaces.split("\n")[0]) == ("searched", "lo")
    written = everything_in(project.out) + done.out + done.err + json.dumps(model.requests)
    assert model.key not in written
    assert TOKEN not in written


@pytest.mark.docker
def test_the_container_is_confined_and_then_removed(model):
    api, seen = connect(), []

    def inspect(exchange, body):
        if "toolu_0" in json.dumps(body) and not seen:
            name = re.search(r"host=(\w+)", json.dumps(body["messages"][-2:]))[1]
            seen.append(api.inspect_container(name))

    model.fault = inspect
    model.script = [
        bash("echo host=$(cat /etc/hostname)"),
        bash("id -u; grep -E 'CapEff|NoNewPrivs' /proc/self/status; touch /usr/x 2>&1; true"),
        bash("echo 'def test_a(): pass' > test_a.py && pytest -q | tail -n 1"),
    ]
    _, rights, tests = outputs(run_trial(model, sandbox="docker"))
    assert re.match(r"1000\nCapEff:\s0+\nNoNewPrivs:\s1\n.*Read-only", rights)
    assert "1 passed" in tests
    (container,) = seen
    limits = container["HostConfig"]
    assert (container["Mounts"], limits["NetworkMode"]) == ([], "none")
    assert all(limits[key] > 0 for key in ("Memory", "NanoCpus", "PidsLimit"))
    run = container["Config"]["Labels"][RUN_LABEL]
    wait_until(lambda: not containers_of(run))


@pytest.mark.docker
def test_a_trial_that_runs_out_of_time_is_graded_as_far_as_it_got(model):
    model.script = [bash("echo early"), bash("python3 -c 'import time; time.sleep(60)'")]
    recording = run_trial(model, sandbox="docker", trial_seconds=10)
    assert (outputs(recording)[0], recording.read().cut_short) == ("early", "time")


@pytest.mark.docker
def test_large_files_and_requests_cross_the_relay_whole(model):
    model.script = [bash("wc -c < big.txt"), *[bash("head -c 25000 big.txt")] * 6]
    found = outputs(
        run_trial(model, world={"files": {"big.txt": "word " * 1_000_000}}, sandbox="docker")
    )
    assert found[0] == "5000000"
    assert len(json.dumps(model.requests[-1])) > 150_000
