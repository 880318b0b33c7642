"""The `@path` imports of CLAUDE.md, GEMINI.md and rules."""

import posixpath
import re
from collections.abc import Callable

# Code comes first, so that an import within it is passed over. A fence may never close.
_CODE_OR_IMPORT = re.compile(
    r"^(```|~~~).*?(?:^\1|\Z)|`[^`\n]*`|(?<!\S)@(?P<name>(?:\\ |[^\s#])++)",
    re.DOTALL | re.MULTILINE,
)
_PUNCTUATION = ".,;:!?)"


def imported_paths(text: str, importer: str) -> list[str]:
    found = _CODE_OR_IMPORT.finditer(text) if "@" in text else ()
    return [path for match in found if (path := _path(match, importer))]


def replace_imports(text: str, importer: str, content: Callable[[str], str | None]) -> str:
    """Where `content` gives None for a path, the import stays as it is written."""

    def replace(match: re.Match[str]) -> str:
        path = _path(match, importer)
        imported = content(path) if path else None
        return match[0] if imported is None else f"\n{imported}\n"

    return _CODE_OR_IMPORT.sub(replace, text)


def _path(match: re.Match[str], importer: str) -> str | None:
    name = (match["name"] or "").replace("\\ ", " ").rstrip(_PUNCTUATION)
    if not name or name.startswith(("/", "~")):
        return None
    return posixpath.normpath(posixpath.join(posixpath.dirname(importer), name))
