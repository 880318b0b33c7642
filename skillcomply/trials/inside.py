"""Runs inside the sandbox, on the standard library alone: `stub PROGRAM ARGS...` and `collect`."""

import hashlib
import json
import os
import re
import shutil
import sys
from collections import Counter
from pathlib import Path

_KIT = Path(__file__).parent
_SKIPPED_FOLDERS = {".git", "node_modules", "__pycache__", ".venv", ".pytest_cache"}
_MOST_FILES, _MOST_FILE_BYTES, _MOST_BYTES = 5_000, 100_000, 1_000_000


def stub(program: str, *arguments: str) -> int:
    """The first stub that fits answers. With none, the real program does, if there is one."""
    for each in json.loads((_KIT / "stubs.json").read_bytes()):
        if each["program"] == program and re.search(each["args"], " ".join(arguments)):
            for text, stream in ((each["stdout"], sys.stdout), (each["stderr"], sys.stderr)):
                stream.buffer.write(text.encode() + (b"\n" if text[-1:] not in "\n" else b""))
            return int(each["exit"])
    others = [folder for folder in os.get_exec_path() if Path(folder) != _KIT / "bin"]
    if real := shutil.which(program, path=os.pathsep.join(others)):
        os.execv(real, [program, *arguments])
    print(f"{program}: this command is not available here", file=sys.stderr)
    return 1


def collect() -> int:
    """Prints the text files that the agent wrote. Those that there is no room for are null."""
    marker = _KIT / "built"  # lists the scenario's own content, which a checkout only touches
    built, known = marker.stat().st_mtime_ns, set(marker.read_text().split())
    paths = []
    for folder, inner, names in os.walk("."):
        inner[:] = set(inner) - _SKIPPED_FOLDERS
        plain = (p for p in map(Path(folder).joinpath, names) if p.is_file() and not p.is_symlink())
        paths += [p for p in plain if p.stat().st_mtime_ns > built and os.access(p, os.R_OK)]
    crowds = Counter(path.parts[0] for path in paths)  # a build's output comes last
    files: dict[str, str | None] = {}
    room = _MOST_BYTES
    for path in sorted(paths, key=lambda path: (crowds[path.parts[0]], path))[:_MOST_FILES]:
        with path.open("rb") as file:
            content = file.read(_MOST_FILE_BYTES)
        blob = hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()
        if b"\0" not in content and blob not in known:
            room -= len(content)
            files[path.as_posix()] = content.decode("utf-8", "replace") if room >= 0 else None
    json.dump(files, sys.stdout)
    return 0


if __name__ == "__main__":
    sys.exit(stub(*sys.argv[2:]) if sys.argv[1] == "stub" else collect())
