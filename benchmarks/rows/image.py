"""Building the default image with no cache, beside Claude Code from npm on Debian. Once each."""

import os
import re
import time
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

from benchmarks.harness import Figure, run
from skillcomply.sandbox.engine import connect

_DOCKERFILE = Path(__file__).parents[2] / "Dockerfile"
_PEER = """\
FROM debian:trixie-slim
RUN apt-get update && apt-get install -y --no-install-recommends \\
      ca-certificates git nodejs npm python3 python3-pip python3-pytest \\
 && rm -rf /var/lib/apt/lists/*
RUN npm install --global @anthropic-ai/claude-code@2.1.358
"""


def measure(scratch: Path, repeats: int) -> Iterator[Figure]:
    _build("FROM debian:trixie-slim\nLABEL pulled=yes")  # neither pays for the base
    (ours, size), (theirs, their_size) = _build(_DOCKERFILE.read_text()), _build(_PEER)
    beside = "Claude Code from npm on Debian"
    yield Figure("Building the default image", ours, beside, theirs, most_ratio=0.5, under=54)
    yield Figure("Its size", size, beside, their_size, "MB", under=1000)


def _build(recipe: str) -> tuple[float, float]:
    """Seconds and megabytes. It leaves nothing on the engine."""
    api, began = connect(), time.perf_counter()
    with patch.dict(os.environ, DOCKER_BUILDKIT="0"):  # the builder that skillcomply uses
        log = run("docker", "build", "--no-cache", "--network", "host", "-", stdin=recipe)
    seconds = time.perf_counter() - began
    base, *layers = re.findall(r"(?m)^ ---> ([0-9a-f]{12})$", log)
    size = api.inspect_image(layers[-1])["Size"] / 10**6
    for layer in reversed([each for each in dict.fromkeys(layers) if each != base]):
        api.remove_image(layer, noprune=True)
    return seconds, size
