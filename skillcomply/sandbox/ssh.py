"""An engine behind `ssh://`, reached as Docker's own client does: through the user's `ssh`.

The library's transport needs paramiko, and its streams are not sockets.
"""

import socket
import subprocess
import threading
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


class SshClient(docker.APIClient):
    def __init__(self, url: str, most_connections: int) -> None:
        super().__init__("unix:///ssh", version=MINIMUM_DOCKER_API_VERSION)
        command = _command(url)
        self.mount("http+docker://", _Adapter(command, most_connections))
        try:
            self._version = self.version(api_version=False)["ApiVersion"]
        except OSError as error:
            # Once more, for what ssh has to say.
            tried = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)
            said = decode(tried.stderr).strip().rpartition("\n")[2]
            raise DockerException(said or str(error)) from None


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
        with theirs:
            # In a session of its own, or Ctrl-C would end it before the containers are removed.
            process = subprocess.Popen(
                self._command,
                stdin=theirs.fileno(),
                stdout=theirs.fileno(),
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        threading.Thread(target=process.wait, daemon=True).start()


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
