"""Python spends four bytes on every character of a text with one emoji, so we keep UTF-8."""

from typing import overload

from skillcomply.text import whole_characters

Packed = str | bytes


def pack(text: str) -> Packed:
    if text.isascii():
        return text
    try:
        return text.encode()
    except UnicodeEncodeError:
        return whole_characters(text).encode()


@overload
def unpack(packed: Packed) -> str: ...
@overload
def unpack(packed: Packed | None) -> str | None: ...
def unpack(packed: Packed | None) -> str | None:
    return packed.decode() if isinstance(packed, bytes) else packed
