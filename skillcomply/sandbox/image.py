"""The sandbox image, built once for each version of the Dockerfile."""

import io
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import docker
from docker.errors import ImageNotFound

from skillcomply.console import progress
from skillcomply.digest import digest
from skillcomply.errors import MeasurementError
from skillcomply.sandbox.archive import archive
from skillcomply.sandbox.base import Image
from skillcomply.targets.model import File
from skillcomply.text import one_line

# Adds the agent to a user's own image, and fails early if that lacks what a trial runs on.
_AGENT_LAYER = """\
FROM {own}
COPY --from={default} /usr/local/bin/claude /usr/local/bin/claude
ENTRYPOINT []
RUN for p in git python3 tar head sleep; do command -v $p || ! echo "no $p" || exit; done
RUN claude --version
"""


def _dockerfile() -> bytes:
    in_wheel = Path(__file__).with_name("Dockerfile")
    return (
        in_wheel if in_wheel.exists() else Path(__file__).parents[2] / "Dockerfile"
    ).read_bytes()


def image_tag(image: Image | None = None) -> str:
    return f"skillcomply-sandbox:{digest(_dockerfile(), image and (_AGENT_LAYER, image))[:16]}"


def ensure_image(api: docker.APIClient, image: Image | None = None) -> None:
    tag = image_tag(image)
    with suppress(ImageNotFound):
        api.inspect_image(tag)
        return
    progress(f"Building the sandbox image {tag}; later runs reuse it")
    if image is None:
        recipe = _dockerfile()
        remedy = "The engine needs to reach the base image, Debian's packages and PyPI."
    else:
        ensure_image(api)
        remedy = "Check the setting `image` or `dockerfile`. It needs glibc, git and python3."
        if image.dockerfile:
            _build(api, f"{tag}-own", image.context, remedy, image.dockerfile)
        recipe = _AGENT_LAYER.format(default=image_tag(), own=image.name or f"{tag}-own").encode()
    _build(api, tag, {"Dockerfile": File(content=recipe)}, remedy)


def _build(
    api: docker.APIClient,
    tag: str,
    context: Mapping[str, File],
    remedy: str,
    dockerfile: str = "Dockerfile",
) -> None:
    last_lines: deque[str] = deque(maxlen=4)
    # The host's network, because an engine need not have a bridge. Trials get no network at all.
    for report in api.build(
        fileobj=io.BytesIO(archive(context)),
        custom_context=True,
        dockerfile=dockerfile,
        tag=tag,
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
            said = " / ".join(last_lines)
            raise MeasurementError(f"The sandbox image did not build ({said}). {remedy}")
