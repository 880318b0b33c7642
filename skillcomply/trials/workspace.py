"""Builds a trial's workspace inside its sandbox."""

import io
import re
import tarfile
import time
from collections.abc import Mapping

from skillcomply.errors import MeasurementError
from skillcomply.sandbox.base import Sandbox
from skillcomply.targets.model import File
from skillcomply.text import decode, one_line

_SECONDS = 60
_UNPACK = "tar -xf -"
_COMMIT = """
git init -q .
git symbolic-ref HEAD refs/heads/main
git config user.name Developer
git config user.email developer@example.com
git add -A -f
git commit -q --allow-empty -m 'Initial commit'
"""


def build_workspace(
    sandbox: Sandbox, fixture: Mapping[str, str], target: Mapping[str, File]
) -> None:
    files = {
        path: File(content=text.encode(), executable=text.startswith("#!"))
        for path, text in fixture.items()
        if path not in target
    }
    _run(sandbox, _UNPACK + _COMMIT, files, "the scenario's files could not be set up")
    if target:
        # Hidden from git, so that `git status` reads the same on both sides.
        patterns = "".join("/" + re.sub(r"([\\*?\[ ])", r"\\\1", path) + "\n" for path in target)
        hidden = {".git/info/exclude": File(content=patterns.encode(errors="surrogateescape"))}
        _run(sandbox, _UNPACK, {**target, **hidden}, "the target could not be installed")


def _run(sandbox: Sandbox, script: str, files: Mapping[str, File], failure: str) -> None:
    output = sandbox.run(["sh", "-ec", script], {}, _archive(files), _SECONDS)
    if output.exit_code != 0:
        raise MeasurementError(f"{failure}: {one_line(decode(output.stderr)) or 'it was stopped'}")


def _archive(files: Mapping[str, File]) -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w", encoding="utf-8") as archive:
        for path, file in files.items():
            entry = tarfile.TarInfo(path)
            entry.size, entry.mode = len(file.content), 0o755 if file.executable else 0o644
            entry.mtime = int(time.time()) - _SECONDS  # the engine's clock may be behind ours
            archive.addfile(entry, io.BytesIO(file.content))
    return buffer.getvalue()
