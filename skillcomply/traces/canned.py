"""A scenario's canned web results, which reach Claude Code as a hook's refusal."""

import re

_REFUSAL = re.compile(r"PreToolUse:Web(?:Search|Fetch) hook error: \[[^\n]*\]: \[canned\]\n?")


def canned_result(content: object) -> str | None:
    found = _REFUSAL.match(content) if isinstance(content, str) else None
    return found.string[found.end() :] if found else None
