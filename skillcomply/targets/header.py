"""The YAML header of an instruction file, read as leniently as Claude Code reads it."""

import json
import re
import tomllib
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import yaml

from skillcomply.yamlfile import TextLoader

_HEADER = re.compile(r"\A---[ \t]*\n(.*?)^---[ \t]*$\n?", re.DOTALL | re.MULTILINE)
_MISPLACED = re.compile(r"^---[ \t]*\n(?:name|description):", re.MULTILINE)
_UNQUOTED_VALUE = re.compile(r"^([\w-]+):[ \t]+([^\s\"'|>].*)$", re.MULTILINE)


@dataclass(frozen=True)
class Header:
    body: str
    fields: dict[str, Any] = field(default_factory=dict)
    fault: str | None = None  # why no field could be read
    repaired: bool = False  # only a lenient reader gets the fields

    def text(self, key: str) -> str:
        value = self.fields.get(key)
        return " ".join(str(value).split()) if value else ""


def header_of(path: str, text: str) -> Header:
    return _read_toml(text) if path.endswith(".toml") else read_header(text)


def _read_toml(text: str) -> Header:
    """A Gemini CLI command, whose body is its `prompt`."""
    try:
        fields = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        return Header(text, fault=f"it is not valid TOML ({error})")
    prompt = fields.pop("prompt", None)
    return (
        Header(prompt, fields)
        if isinstance(prompt, str)
        else Header(text, fault="it has no prompt")
    )


def read_header(text: str) -> Header:
    match = _HEADER.match(text)
    if not match:
        if text.startswith("---"):
            return Header(text, fault="the header is never closed with `---`")
        if _MISPLACED.search(text[:2000]):
            return Header(text, fault="the header must start on line 1")
        return Header(text, fault="there is no header")
    body = text[match.end() :]
    if (fields := _parse(match[1])) is not None:
        return Header(body, fields)
    if (fields := _parse(_UNQUOTED_VALUE.sub(_quote_if_needed, match[1]))) is not None:
        return Header(body, fields, repaired=True)
    return Header(body, fault="the header is not valid YAML")


@lru_cache(maxsize=8192)  # most headers are the same on both sides
def _parse(source: str) -> dict[str, Any] | None:
    try:
        fields = yaml.load(source, TextLoader)
    except (yaml.YAMLError, RecursionError, ValueError):
        return None
    return {} if fields is None else fields if isinstance(fields, dict) else None


def _quote_if_needed(line: re.Match[str]) -> str:
    if _parse(line[0]) is not None:
        return line[0]
    return f"{line[1]}: {json.dumps(line[2].strip(), ensure_ascii=False)}"
