"""What both kinds of sandbox do with a command."""

from contextlib import contextmanager

import pytest

from skillcomply.sandbox.local import LocalSandboxes
from tests.support.engine import CLAUDE, sandbox_of, shell


@contextmanager
def local_sandbox():
    with LocalSandboxes(CLAUDE).open(0, 60, None) as sandbox:
        yield sandbox


@pytest.mark.parametrize(
    "opened", [local_sandbox, pytest.param(sandbox_of, marks=pytest.mark.docker)]
)
def test_nothing_that_a_command_started_is_there_for_the_next(opened):
    with opened() as sandbox:
        left = "setsid sh -c 'echo $$ > pid; exec sleep 60' & until [ -s pid ]; do sleep .01; done"
        assert shell(sandbox, f"{left}; cat; exit 7", b"in").stdout == b"in"
        assert shell(sandbox, "sleep .1; cat /proc/$(cat pid)/cmdline").stdout == b""
        assert shell(sandbox, "test -s pid && exit 7").exit_code == 7
