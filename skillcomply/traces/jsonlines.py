"""JSON lines, with an account of those that could not be read."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

_NOTICE = re.compile(r'\{\s*"type"\s*:\s*"rate_limit_event"')
_PIECE_OF_JSON = re.compile(r'^\{|"\s*:|\}$')

Record = dict[str, Any]


@dataclass
class Lines:
    records: list[dict[str, Any]] = field(default_factory=list)
    damaged: list[int] = field(default_factory=list)  # numbers of lines that may have held events
    noise: list[int] = field(default_factory=list)  # and of those that are not JSON at all


def read_lines(text: str) -> Lines:
    if isinstance(whole := parse_or_none(text) if text.lstrip().startswith("[") else None, list):
        return Lines([record for record in whole if isinstance(record, dict)])
    lines, first_half = Lines(), ""
    for number, raw in enumerate(text.split("\n"), 1):
        line = raw.strip().strip("\ufeff\x1a")
        if not line:
            continue
        record = parse_or_none(line)
        if first_half and isinstance(joined := parse_or_none(first_half + raw), dict):
            record = joined
            lines.damaged.pop()
        first_half = ""
        if record is None and (rest := _without_notice(raw)):
            record, first_half = parse_or_none(rest), rest
        if isinstance(record, dict):
            lines.records.append(record)
            first_half = ""
        else:
            (lines.damaged if first_half or _PIECE_OF_JSON.search(line) else lines.noise).append(
                number
            )
    return lines


def parse_or_none(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _without_notice(line: str) -> str | None:
    """Claude Code has been seen to write a rate-limit notice into the middle of another line."""
    if not (notice := _NOTICE.search(line, 1)):
        return None
    try:
        _, end = json.JSONDecoder().raw_decode(line, notice.start())
    except (ValueError, RecursionError):
        return None
    return line[: notice.start()] + line[end:]


def mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def mappings(value: Any) -> list[dict[str, Any]]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []
