"""Bare sandboxes, and the Docker engine as seen from outside."""

import secrets
import time
from contextlib import contextmanager

from skillcomply.agents import agent_named
from skillcomply.sandbox.containers import RUN_LABEL, DockerSandboxes
from skillcomply.sandbox.engine import connect

CLAUDE = agent_named("claude-code")


@contextmanager
def sandbox_of(agent=CLAUDE, image=None, run=None, gateway_port=0):
    sandboxes = DockerSandboxes(agent, run or secrets.token_hex(6))
    sandboxes.prepare(image)
    try:
        with sandboxes.open(gateway_port, 60, image) as sandbox:
            yield sandbox
    finally:
        sandboxes.abort()


def shell(sandbox, script, stdin=b"", seconds=60):
    return sandbox.run(["bash", "-c", script], {}, stdin, seconds)


def containers_of(run):
    return connect().containers(all=True, filters={"label": f"{RUN_LABEL}={run}"})


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found
