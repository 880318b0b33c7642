"""The sandbox image, built once for each version of the Dockerfile."""

import hashlib
import io
from collections import deque
from pathlib import Path

import docker
from docker.errors import ImageNotFound

from skillcomply.console import progress
from skillcomply.errors import MeasurementError
from skillcomply.text import one_line


def _dockerfile() -> bytes:
    in_wheel = Path(__file__).with_name("Dockerfile")
    return (
        in_wheel if in_wheel.exists() else Path(__file__).parents[2] / "Dockerfile"
    ).read_bytes()


def image_tag() -> str:
    return f"skillcomply-sandbox:{hashlib.sha256(_dockerfile()).hexdigest()[:16]}"


def ensure_image(api: docker.APIClient) -> None:
    try:
        api.inspect_image(image_tag())
    except ImageNotFound:
        progress(f"Building the sandbox image {image_tag()}; later runs reuse it")
        _build(api)


def _build(api: docker.APIClient) -> None:
    last_lines: deque[str] = deque(maxlen=4)
    # The host's network, because an engine need not have a bridge. Trials get no network at all.
    for report in api.build(
        fileobj=io.BytesIO(_dockerfile()),
        tag=image_tag(),
        network_mode="host",
        forcerm=True,
        rm=True,
        decode=True,
    ):
        line = one_line(report.get("stream") or report.get("error") or "", 200)
        last_lines += [line] if line else []
        if line.startswith("Step "):
            progress(f"  {one_line(line, 80)}")
        if "error" in report:
            raise MeasurementError(
                f"The sandbox image did not build ({' / '.join(last_lines)}). The engine needs "
                "to reach the base image, Debian's packages and PyPI."
            )
