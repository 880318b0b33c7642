"""Programs that a local agent left running, in sessions of their own."""

import os
import signal
from contextlib import suppress
from pathlib import Path


def end_strays(home: Path) -> None:
    """They are known by the sandbox's home, which they inherit. Only Linux tells it."""
    mark = b"\0HOME=" + os.fsencode(home) + b"\0"
    with suppress(FileNotFoundError):
        for process in Path("/proc").iterdir():
            if process.name.isdecimal():
                with suppress(OSError):
                    if mark in b"\0" + (process / "environ").read_bytes():
                        os.kill(int(process.name), signal.SIGKILL)
