"""Carries many TCP connections over one pair of streams.

The runner imports this, and also runs it inside the container, so it uses the standard library
alone. A frame is a connection's number, a length, and that many bytes; an empty one closes.
"""

import itertools
import socket
import struct
import sys
import threading
from collections.abc import Callable
from contextlib import suppress

PORT = 8787
READY = b"ready\n"

_HEADER = struct.Struct("!II")
_CHUNK = 2**16
_MOST_CONNECTIONS = 64


class Link:
    def __init__(self, write: Callable[[bytes], object]) -> None:
        self._write = write
        self._writing = threading.Lock()
        self._connections: dict[int, socket.socket] = {}
        self._used: set[int] = set()

    def add(self, number: int, connection: socket.socket) -> None:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._connections[number] = connection
        threading.Thread(target=self._send_all, args=(number, connection), daemon=True).start()

    def _send_all(self, number: int, connection: socket.socket) -> None:
        with connection, suppress(OSError):
            while chunk := connection.recv(_CHUNK):
                self._send(number, chunk)
        self._connections.pop(number, None)
        self._send(number, b"")

    def _send(self, number: int, chunk: bytes) -> None:
        with self._writing, suppress(OSError, ValueError):
            self._write(_HEADER.pack(number, len(chunk)) + chunk)

    def receive(
        self, read: Callable[[int], bytes], connect: Callable[[], socket.socket] | None = None
    ) -> None:
        """Delivers frames until the stream ends. With `connect`, a new number opens one more."""
        try:
            while len(header := read(_HEADER.size)) == _HEADER.size:
                number, length = _HEADER.unpack(header)
                if length > _CHUNK:
                    return
                chunk = read(length)
                if connect and chunk and number not in self._used:
                    self._open(number, connect)
                self._deliver(number, chunk)
        finally:
            for number in list(self._connections):
                self._deliver(number, b"")

    def _open(self, number: int, connect: Callable[[], socket.socket]) -> None:
        self._used.add(number)
        if len(self._connections) < _MOST_CONNECTIONS:
            self.add(number, connect())
        else:
            self._send(number, b"")

    def _deliver(self, number: int, chunk: bytes) -> None:
        if connection := self._connections.get(number):
            with suppress(OSError):
                connection.sendall(chunk) if chunk else connection.shutdown(socket.SHUT_RDWR)


def _serve() -> None:
    def write(frame: bytes) -> None:
        sys.stdout.buffer.write(frame)
        sys.stdout.buffer.flush()

    def accept_all() -> None:
        for number in itertools.count():
            link.add(number, listener.accept()[0])

    link, listener = Link(write), socket.create_server(("127.0.0.1", PORT))
    write(READY)
    threading.Thread(target=accept_all, daemon=True).start()
    link.receive(sys.stdin.buffer.read)


if __name__ == "__main__":
    _serve()
