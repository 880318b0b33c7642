"""Replaces text in a Word document: replace.py FILE OLD NEW."""

import sys
import zipfile
from xml.sax.saxutils import escape

BODY = "word/document.xml"

path, old, new = sys.argv[1:]
with zipfile.ZipFile(path) as document:
    parts = {name: document.read(name) for name in document.namelist()}
if escape(old).encode() not in parts[BODY]:
    sys.exit(f"{old!r} is not in {path}")
parts[BODY] = parts[BODY].replace(escape(old).encode(), escape(new).encode())
with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as document:
    for name, content in parts.items():
        document.writestr(name, content)
