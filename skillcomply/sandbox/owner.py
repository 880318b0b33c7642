"""Which process a sandbox belongs to, so that a leftover can be told from one in use."""

import os
import socket


def this_process() -> str:
    return f"{socket.gethostname()} {os.getpid()}"


def is_alive(owner: str) -> bool | None:
    """None for one on another machine."""
    host, _, pid = owner.strip().rpartition(" ")
    if not (pid.isdecimal() and 0 < int(pid) < 2**31):
        return False
    if host != socket.gethostname():
        return None
    try:
        os.kill(int(pid), 0)
    except OSError as error:
        return isinstance(error, PermissionError)
    return True
