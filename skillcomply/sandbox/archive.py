"""Files as one tar archive, which is how they reach a sandbox."""

import io
import tarfile
import time
from collections.abc import Mapping

from skillcomply.targets.model import File

_CLOCK_SKEW_SECONDS = 120  # the engine's clock may be behind ours


def archive(files: Mapping[str, File]) -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w", encoding="utf-8") as archive:
        for path, file in files.items():
            entry = tarfile.TarInfo(path)
            entry.size, entry.mode = len(file.content), 0o755 if file.executable else 0o644
            entry.mtime = int(time.time()) - _CLOCK_SKEW_SECONDS
            archive.addfile(entry, io.BytesIO(file.content))
    return buffer.getvalue()
