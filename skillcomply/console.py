"""All terminal output: results on stdout, progress on stderr."""

import io
import json
import re
import sys
import threading
from typing import Any

from skillcomply.redaction import redact
from skillcomply.text import printable

_lock = threading.Lock()


def use_utf8() -> None:
    """Whatever the locale says."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")


def _inert(text: str) -> str:
    """An Actions runner obeys `::name::` at the start of a line, and `##[name]` anywhere."""
    return re.sub(r"(?m)^(\s*):(?=:)", r"\1: ", printable(redact(text))).replace("##[", "## [")


def progress(message: str) -> None:
    with _lock:
        print(_inert(message), file=sys.stderr, flush=True)


def show(text: str) -> None:
    print(_inert(text), flush=True)


def show_json(document: Any) -> None:
    print(redact(json.dumps(document, indent=2)).replace("##[", "#\\u0023["), flush=True)
