"""A container's stdin and stdout, over any transport to its engine."""

import select
import socket
import ssl
import struct
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

import docker

Result = TypeVar("Result")

_FRAME = struct.Struct("!BxxxI")  # the engine's own: which stream, and a length
_STDOUT = 1
_CHUNK = 2**16
_STDERR_BYTES = 2000
_POLL_MILLISECONDS = 500


class Attachment:
    def __init__(self, api: docker.APIClient, container: str) -> None:
        streams = dict.fromkeys(("stdin", "stdout", "stderr", "stream"), 1)
        self._stream: Any = api.attach_socket(container, streams)
        # Over a Unix socket or plain TCP the library hands out a read-only wrapper.
        self._socket: socket.socket = getattr(self._stream, "_sock", self._stream)
        self._socket.setblocking(False)
        self._turn = threading.Lock()  # a TLS connection can't be read and written at once
        self._unread = bytearray()
        self.stderr = b""  # only its end

    def write(self, data: bytes) -> None:
        rest = memoryview(data)
        while rest:
            rest = rest[self._when_ready(partial(self._socket.send, rest), select.POLLOUT) :]

    def read(self, size: int) -> bytes:
        """From stdout; shorter only at its end."""
        with suppress(OSError, EOFError):
            while len(self._unread) < size:
                stream, length = _FRAME.unpack(self._exactly(_FRAME.size))
                if stream == _STDOUT:
                    self._unread += self._exactly(length)
                else:
                    self.stderr = (self.stderr + self._exactly(length))[-_STDERR_BYTES:]
        data = bytes(self._unread[:size])
        del self._unread[:size]
        return data

    def _exactly(self, size: int) -> bytes:
        data = b""
        while len(data) < size:
            receive = partial(self._socket.recv, min(_CHUNK, size - len(data)))
            if not (chunk := self._when_ready(receive, select.POLLIN)):
                raise EOFError
            data += chunk
        return data

    def _when_ready(self, action: Callable[[], Result], event: int) -> Result:
        while True:
            waiting = select.poll()
            with self._turn:
                try:
                    return action()
                except BlockingIOError:
                    waiting.register(self._socket, event)
                except ssl.SSLWantReadError:
                    waiting.register(self._socket, select.POLLIN)
                except ssl.SSLWantWriteError:
                    waiting.register(self._socket, select.POLLOUT)
            waiting.poll(_POLL_MILLISECONDS)

    def close(self) -> None:
        """From any thread; it ends a read or a write that is under way."""
        with self._turn:
            with suppress(OSError):
                self._socket.shutdown(socket.SHUT_RDWR)
            with suppress(OSError, ValueError, AttributeError):
                self._stream._response.close()
            self._socket.close()
