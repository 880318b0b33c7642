"""Text as people save it, and as we quote it."""

import codecs
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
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
_CODE_PAGES = tuple("cp1252 cp1251 cp1253 cp1255 cp1256 cp874 cp932 gbk cp949 cp950".split())
_OTHER_SCRIPT = re.compile(rb"[\x80-\xff]{4}")
_ASCII = bytes(range(128))
_SAMPLE_BYTES = 2**17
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
    with suppress(UnicodeDecodeError):
        data.decode()
        return "utf-8"
    # One damaged character doesn't turn a UTF-8 file into a Windows one.
    readable = data.decode("utf-8", "ignore")
    damaged = len(data) - len(readable.encode())
    if 2 * damaged < len(data.translate(None, _ASCII)):
        return "utf-8"
    return _code_page(data[:_SAMPLE_BYTES])


def _code_page(data: bytes) -> str:
    """Western text has its accents one or two at a time, which is too little to go by."""
    words = _OTHER_SCRIPT.findall(data) if b"\0" not in data else []
    if len(words) < 2:
        return "cp1252"
    from charset_normalizer import from_bytes  # slow to import

    sample = b"\n".join(line for line in data.split(b"\n") if not line.isascii())
    best = from_bytes(sample, cp_isolation=list(_CODE_PAGES)).best()
    return best.encoding if best else "cp1252"


def read_file(path: Path, most: int | None = None) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(most and most + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    if most and len(data) > most:
        raise InputError(f"{path} is larger than the limit of {most >> 20} MB. Make it smaller.")
    return data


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
