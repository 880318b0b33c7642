"""Runs inside the sandbox, on the standard library alone: `stub PROGRAM ARGS...` and `collect`."""

import json
import os
import re
import shutil
import sys
from pathlib import Path

_KIT = Path(__file__).parent
_SKIPPED_FOLDERS = {".git", "node_modules", "__pycache__", ".venv", ".pytest_cache"}
_MOST_FILES, _MOST_FILE_BYTES, _MOST_BYTES = 60, 100_000, 1_000_000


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
    """Prints the text files that were written since the workspace was built."""
    built, room = (_KIT / "built").stat().st_mtime_ns, _MOST_BYTES
    files: dict[str, str] = {}
    for folder, inner, names in os.walk("."):
        inner[:] = sorted(set(inner) - _SKIPPED_FOLDERS)
        for path in (Path(folder, name) for name in sorted(names)):
            if len(files) >= _MOST_FILES or room <= 0:
                break
            is_plain = path.is_file() and not path.is_symlink() and os.access(path, os.R_OK)
            if is_plain and path.stat().st_mtime_ns > built:
                with path.open("rb") as file:
                    content = file.read(_MOST_FILE_BYTES)
                if b"\0" not in content:
                    files[path.as_posix()] = content.decode("utf-8", "replace")
                    room -= len(content)
    json.dump(files, sys.stdout)
    return 0


if __name__ == "__main__":
    sys.exit(stub(*sys.argv[2:]) if sys.argv[1] == "stub" else collect())
