"""An engine behind `ssh://`, reached as Docker's own client does: through the user's `ssh`.

The library's transport needs paramiko, and its streams are not sockets.
"""

import socket
import subprocess
import tempfile
import threading
from contextlib import suppress
from typing import Any
from urllib.parse import unquote, urlsplit

import docker
from docker.constants import DEFAULT_TIMEOUT_SECONDS, MINIMUM_DOCKER_API_VERSION
from docker.errors import DockerException
from docker.transport.unixconn import UnixHTTPAdapter
from urllib3 import HTTPConnectionPool
from urllib3.connection import HTTPConnection

from skillcomply.text import decode

_CONNECT_SECONDS = 30
_logging_in = threading.Semaphore(8)  # by default sshd drops logins when ten are under way


class SshClient(docker.APIClient):
    def __init__(self, url: str, most_connections: int) -> None:
        super().__init__("unix:///ssh", version=MINIMUM_DOCKER_API_VERSION)
        self.mount("http+docker://", _Adapter(_command(url), most_connections))
        self._version = self.version(api_version=False)["ApiVersion"]


def _command(url: str) -> list[str]:
    parts = urlsplit(url)
    if not parts.hostname or parts.password or parts.path.strip("/"):
        raise DockerException("write it as ssh://[USER@]HOST[:PORT]")
    return [
        *("ssh", "-T", "-o", "BatchMode=yes", "-o", f"ConnectTimeout={_CONNECT_SECONDS}"),
        *(("-l", unquote(parts.username)) if parts.username else ()),
        *(("-p", str(parts.port)) if parts.port else ()),
        *("--", parts.hostname, "docker", "system", "dial-stdio"),
    ]


class _Connection(HTTPConnection):
    def __init__(self, command: list[str]) -> None:
        super().__init__("localhost", timeout=DEFAULT_TIMEOUT_SECONDS)
        self._command = command

    def connect(self) -> None:
        self.sock, theirs = socket.socketpair()
        with _logging_in, tempfile.TemporaryFile() as errors:
            with theirs:
                # In its own session, or Ctrl-C would end it before the containers are removed.
                process = subprocess.Popen(
                    self._command,
                    stdin=theirs.fileno(),
                    stdout=theirs.fileno(),
                    stderr=errors,
                    start_new_session=True,
                )
            threading.Thread(target=process.wait, daemon=True).start()
            if not _answers(self.sock):
                process.terminate()
                errors.seek(0)
                said = decode(errors.read()).strip().rpartition("\n")[2]
                raise ConnectionError(said or "ssh led to no engine")


def _answers(connection: socket.socket) -> bool:
    """Waits until the login is over."""
    connection.settimeout(DEFAULT_TIMEOUT_SECONDS)
    answer = b""
    with suppress(OSError):
        connection.sendall(b"HEAD /_ping HTTP/1.1\r\nHost: docker\r\n\r\n")
        while not answer.endswith(b"\r\n\r\n") and (chunk := connection.recv(4096)):
            answer += chunk
    return answer.startswith(b"HTTP/")


class _Pool(HTTPConnectionPool):
    def __init__(self, command: list[str], size: int) -> None:
        super().__init__("localhost", maxsize=size)
        self._command = command

    def _new_conn(self) -> _Connection:
        return _Connection(self._command)


class _Adapter(UnixHTTPAdapter):
    """One pool for all URLs, since each connection costs a login."""

    def __init__(self, command: list[str], size: int) -> None:
        super().__init__("ssh")
        self._pool = _Pool(command, size)

    def get_connection(self, url: Any, proxies: Any = None) -> Any:
        return self._pool
