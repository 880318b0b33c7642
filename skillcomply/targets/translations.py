"""Which path a file would have in the original language."""

import re
from collections.abc import Iterator

# Not cs, pl, sh, ts and the like, which more often name a programming language.
_LANGUAGE = "ar|bn|da|de|el|es|fa|fi|fr|he|hi|hu|id|it|ja|ko|nb|nl|pt|ro|ru|sv|th|tr|uk|ur|vi|zh"
_LOCALE = rf"(?:[a-z]{{2}}[-_](?:[A-Z]{{2}}|Han[st]|419)|(?:{_LANGUAGE})(?:[-_][a-z]{{2}})?)"
_FOLDER = re.compile(rf"(?<![^/])((?:docs?|i18n|l10n|locales?|translations?)/)?{_LOCALE}/")
_ENDING = re.compile(rf"\.{_LOCALE}(?=\.\w+$)")


def original_paths(path: str) -> Iterator[str]:
    """docs/ja-JP/rules/a.md, ja/rules/a.md and rules/a.ja.md may all translate rules/a.md."""
    for match in _FOLDER.finditer(path):
        before, holder, after = path[: match.start()], match[1] or "", path[match.end() :]
        # Without a folder after it, as in de/CLAUDE.md, a language is more likely the subject.
        if holder or "/" in after or "/rules/" in f"/{before}":
            for middle in ("", holder, f"{holder}en/", f"{holder}en-US/"):
                yield before + middle + after
    if _ENDING.search(path):
        yield _ENDING.sub("", path)
