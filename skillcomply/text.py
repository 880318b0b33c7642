"""Text as people save it, and as we quote it."""

import codecs
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from skillcomply.errors import InputError

# UTF-32 first: its little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_CONTROLS = re.compile(
    r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"
)
_SURROGATES = re.compile("[\ud800-\udfff]")


def decode(data: bytes) -> str:
    """The text of a file in any usual encoding, with plain newlines."""
    return data.decode(encoding_of(data), "replace").replace("\r\n", "\n").replace("\r", "\n")


def encoding_of(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    if len(data) >= 4 and data[0:4:2].count(0) + data[1:4:2].count(0) == 2:
        if data[1] == data[3] == 0:
            return "utf-16-le"
        if data[0] == data[2] == 0:
            return "utf-16-be"
    # One damaged character doesn't turn a UTF-8 file into a Windows one.
    readable = data.decode("utf-8", "ignore")
    return "cp1252" if readable.isascii() and len(readable) < len(data) else "utf-8"


def read_file(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error


def whole_characters(text: str) -> str:
    """Without the halves of characters that JSON escapes can hold and UTF-8 cannot."""
    return _SURROGATES.sub("\ufffd", text)


def printable(text: str) -> str:
    return _CONTROLS.sub("", text)


def one_line(text: str, limit: int = 300) -> str:
    flat = " ".join(printable(text).split())
    return flat if len(flat) <= limit else flat[: limit - 1] + "…"


def both_ends(text: str, limit: int) -> str:
    """Cuts out the middle, because a command's verdict is usually at the end of its output."""
    if len(text) <= limit:
        return text
    start = limit // 3
    return f"{text[:start]}\n[… {len(text) - limit} characters left out …]\n{text[start - limit :]}"


def count(number: int, noun: str) -> str:
    return f"{number} {noun}" + ("" if number == 1 else "s")


def some_of(items: Sequence[str], most: int) -> str:
    more = f" and {len(items) - most} more" if len(items) > most else ""
    return ", ".join(items[:most]) + more


def commonest(counts: Mapping[str, int], most: int) -> list[tuple[str, int]]:
    """Ties go by name, so that the order in which trials ended changes no report."""
    return sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))[:most]


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:] + ("" if text.endswith((".", "…")) else ".")
