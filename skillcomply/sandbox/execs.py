"""One `docker exec`, with its streams."""

import socket
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import docker
from docker.utils.socket import STDOUT, frames_iter


class Exec:
    def __init__(
        self,
        api: docker.APIClient,
        container: str,
        command: Sequence[str],
        user: str,
        environment: Mapping[str, str],
    ) -> None:
        self._api = api
        self._id = api.exec_create(
            container, list(command), stdin=True, user=user, environment=dict(environment)
        )["Id"]
        self._stream: Any = api.exec_start(self._id, socket=True)
        # Over a Unix socket or plain TCP the library hands out a read-only wrapper.
        self._socket: Any = getattr(self._stream, "_sock", self._stream)
        self._socket.settimeout(None)
        self._frames: Iterator[tuple[int, bytes]] = frames_iter(self._stream, tty=False)
        self._unread = bytearray()

    def write(self, data: bytes) -> None:
        self._socket.sendall(data)

    def chunks(self) -> Iterator[tuple[bytes, bool]]:
        """Each piece of output, and whether it is from stdout."""
        with suppress(OSError, ValueError):  # closed under us
            for stream, chunk in self._frames:
                yield chunk, stream == STDOUT

    def read(self, size: int) -> bytes:
        """From stdout; shorter only at its end."""
        while len(self._unread) < size and (piece := next(self.chunks(), None)):
            self._unread += piece[0] if piece[1] else b""
        data = bytes(self._unread[:size])
        del self._unread[:size]
        return data

    def exit_code(self) -> int | None:
        for _ in range(100):  # the engine may end the stream before it records the exit
            state = self._api.exec_inspect(self._id)
            if not state["Running"]:
                return int(state["ExitCode"])
            time.sleep(0.02)
        return None

    def interrupt(self) -> None:
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self.interrupt()
        with suppress(OSError, ValueError, AttributeError):
            self._stream._response.close()
        self._socket.close()
