"""One container for each trial: not root, no capabilities, no network and no mounts."""

import secrets
import socket
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from pathlib import Path

import docker
from docker.errors import DockerException
from docker.types import LogConfig
from docker.utils.socket import SocketError

from skillcomply.agents.base import Agent
from skillcomply.errors import MeasurementError
from skillcomply.sandbox import relay
from skillcomply.sandbox.base import Image, Output, Sandbox
from skillcomply.sandbox.execs import Exec
from skillcomply.sandbox.image import ensure_image, image_tag
from skillcomply.text import one_line

RUN_LABEL = "skillcomply.run"

_AGENT_USER = "1000:1000"
_KEEPER_USER = "65534:65534"  # another user, so that the agent can't signal or trace the relay
_WORKSPACE, _HOME = "/workspace", "/home/agent"
_WRITABLE = {_WORKSPACE: "512m", _HOME: "256m", "/tmp": "256m"}
_MEMORY, _MOST_CPUS, _MOST_PROCESSES = "2g", 2, 512
_SETUP_SECONDS = 180
_ENGINE_ERRORS = (DockerException, SocketError, OSError)  # requests' errors are OSErrors


class DockerSandboxes:
    def __init__(self, agent: Agent, run_id: str) -> None:
        self._agent, self._run_id = agent, run_id
        self._aborted = threading.Event()

    def identity(self, image: Image | None) -> str:
        return image_tag(image)

    @cached_property
    def _api(self) -> docker.APIClient:
        return connect()

    @cached_property
    def _cpus(self) -> int:
        return min(_MOST_CPUS, int(self._api.info()["NCPU"]))

    def check(self) -> None:
        with _engine_errors():
            self._api.ping()

    def prepare(self, image: Image | None) -> None:
        with _engine_errors():
            ensure_image(self._api, image)

    @contextmanager
    def open(self, gateway_port: int, seconds: float, image: Image | None) -> Iterator[Sandbox]:
        name = f"skillcomply-{secrets.token_hex(8)}"
        try:
            with _engine_errors():
                self._start(name, seconds, image_tag(image))
                with closing(self._relay(name, gateway_port)):
                    yield _Container(self._api, name, self._agent.program)
        finally:
            with suppress(*_ENGINE_ERRORS):
                self._api.remove_container(name, force=True, v=True)

    def _start(self, name: str, seconds: float, tag: str) -> None:
        limits = self._api.create_host_config(
            network_mode="none",
            read_only=True,
            tmpfs={
                path: f"exec,mode=1777,uid=1000,size={size}" for path, size in _WRITABLE.items()
            },
            cap_drop=["ALL"],
            security_opt=["no-new-privileges"],
            mem_limit=_MEMORY,
            memswap_limit=_MEMORY,
            nano_cpus=self._cpus * 10**9,
            pids_limit=_MOST_PROCESSES,
            init=True,
            auto_remove=True,
            log_config=LogConfig(type="none"),
        )
        self._api.create_container(
            tag,
            # It ends and removes itself, even if we are killed.
            ["sleep", str(int(seconds) + _SETUP_SECONDS)],
            name=name,
            user=_KEEPER_USER,
            labels={RUN_LABEL: self._run_id},
            host_config=limits,
            use_config_proxy=False,  # a proxy's URL may hold a password
        )
        if self._aborted.is_set():
            raise MeasurementError("the run was stopped")
        self._api.start(name)

    def _relay(self, container: str, gateway_port: int) -> Exec:
        command = ["python3", "-I", "-S", "-c", Path(relay.__file__).read_text("utf-8")]
        process = Exec(self._api, container, command, _KEEPER_USER, {})
        if process.read(len(relay.READY)) != relay.READY:
            process.close()
            raise MeasurementError("the relay did not start in the sandbox")

        def carry() -> None:
            with suppress(*_ENGINE_ERRORS):
                relay.Link(process.write).receive(
                    process.read, lambda: socket.create_connection(("127.0.0.1", gateway_port))
                )

        threading.Thread(target=carry, daemon=True).start()
        return process

    def abort(self) -> None:
        self._aborted.set()
        with suppress(MeasurementError):
            remove_containers(self._api, self._run_id)


class _Container:
    model_url = f"http://127.0.0.1:{relay.PORT}"
    home = _HOME
    is_root = False

    def __init__(self, api: docker.APIClient, name: str, program: str) -> None:
        self._api, self._name, self.program = api, name, program

    def run(
        self, command: Sequence[str], environment: Mapping[str, str], stdin: bytes, seconds: float
    ) -> Output:
        # `head` ends the input, because not every transport to an engine can half-close.
        fed = ["sh", "-c", f'cd {_WORKSPACE} && head -c {len(stdin)} | "$@"', "sh", *command]
        variables = {"HOME": _HOME, "LANG": "C.UTF-8", **environment}
        output = Output()
        with closing(Exec(self._api, self._name, fed, _AGENT_USER, variables)) as process:

            def time_out() -> None:
                output.timed_out = True
                process.interrupt()

            timer = threading.Timer(seconds, time_out)
            timer.daemon = True
            timer.start()
            try:
                with suppress(OSError):  # it ended without reading, and its output says why
                    process.write(stdin)
                for chunk, is_stdout in process.chunks():
                    output.add(chunk, is_stdout)
                    if output.flooded:
                        return output
            finally:
                timer.cancel()
            output.exit_code = None if output.timed_out else process.exit_code()
        return output


def connect() -> docker.APIClient:
    try:
        return docker.from_env(max_pool_size=64).api
    except _ENGINE_ERRORS as error:
        raise MeasurementError(
            f"No Docker engine answers ({_first_cause(error)}). Start Docker or set DOCKER_HOST. "
            "For files that you trust, `--sandbox local` needs none."
        ) from error


def remove_containers(api: docker.APIClient, run_id: str) -> None:
    with suppress(*_ENGINE_ERRORS):
        for _ in range(50):  # one that is already removing itself refuses, and takes a moment
            left = api.containers(all=True, filters={"label": f"{RUN_LABEL}={run_id}"})
            if not left:
                return
            for container in left:
                with suppress(DockerException):
                    api.remove_container(container["Id"], force=True)
            time.sleep(0.05)


@contextmanager
def _engine_errors() -> Iterator[None]:
    try:
        yield
    except _ENGINE_ERRORS as error:
        said = getattr(error, "explanation", None) or _first_cause(error)
        raise MeasurementError(f"The Docker engine failed: {one_line(str(said))}") from error


def _first_cause(error: BaseException) -> str:
    while cause := error.__cause__ or error.__context__:
        error = cause
    return one_line(getattr(error, "strerror", None) or str(error), 150)
