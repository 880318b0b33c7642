"""Edits that are not worth a trial."""

import re

from skillcomply.targets.edits import Edit
from skillcomply.targets.model import Version

EVALS = re.compile(r"(^|/)evals/")  # they hold the answers, so no sandbox gets them
_NOT_INSTRUCTIONS = re.compile(
    r"(^|/)(evals|tests?|__tests__)/"
    r"|(^|/)(test_[^/]+\.py|[^/]+_test\.(py|go)|[^/]+\.(test|spec)\.[cm]?[jt]sx?)$"
    r"|(\.lockb?|-lock\.(json|yaml)|npm-shrinkwrap\.json|(^|/)go\.sum)$"
)
_FENCED = re.compile(r"(^ *(?:```|~~~).*?^ *(?:```|~~~))", re.DOTALL | re.MULTILINE)


def why_trivial(edit: Edit) -> str | None:
    kinds = {_kind(edit, part) for part in edit.parts}
    if not kinds or None in kinds:
        return None
    return f"only {' and '.join(sorted(filter(None, kinds)))} changed"


def _kind(edit: Edit, part: str) -> str | None:
    if edit.head.target.format == "skill" and _NOT_INSTRUCTIONS.search(part):
        # A test that the skill holds up as an example is one of its instructions, as is any page.
        pages = (t for v in (edit.base, edit.head) for n, t in v.texts.items() if n.endswith(".md"))
        is_read = part.endswith(".md") or any(part in page for page in pages)
        return None if is_read and not EVALS.search(part) else "tests, evals or lock files"
    if part and not part.endswith(".md"):
        return None  # white space can break a script
    old, new = (_essence(version, part) for version in (edit.base, edit.head))
    return "white space" if old is not None and old == new else None


def _essence(version: Version, part: str) -> object:
    file = version.parts.get(part)
    if file is None or file.text is None or b"\0" in file.content:
        return None
    header = None if part else (version.header.fields, version.header.fault)
    body = file.text if part else version.header.body
    pieces = [
        [line.rstrip() for line in piece.split("\n")] if index % 2 else piece.split()
        for index, piece in enumerate(_FENCED.split(body))
    ]
    # Indented, an import becomes a code block.
    return header, pieces, re.findall(r"^(?: {4}|\t).*@\S", body, re.MULTILINE)
