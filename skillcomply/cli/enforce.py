"""`enforce`. It starts before an agent's calls, so it imports little."""

import os
import sys
from argparse import Namespace

from skillcomply import yamlfile
from skillcomply.console import show_json
from skillcomply.errors import EXIT_PASSED, InputError
from skillcomply.frozen import explain
from skillcomply.hooks.enforce import answer
from skillcomply.hooks.rules import Rules
from skillcomply.hooks.session import Notice
from skillcomply.text import read_file
from skillcomply.traces.jsonlines import parse


def enforce(options: Namespace) -> int:
    remedy = "Correct it, or write it again with `skillcomply hooks --install --force`."
    rules = yamlfile.load(read_file(options.rules), Rules, str(options.rules), remedy)
    given = b"{}" if sys.stdin.isatty() else sys.stdin.buffer.read()
    try:
        notice = Notice.model_validate(parse(given))
    except ValueError as error:
        raise InputError(
            f"stdin is not what Claude Code gives a hook ({explain(error)}). See docs/hooks.md."
        ) from error
    if decision := answer(rules, notice, os.environ.get("CLAUDE_PROJECT_DIR") or notice.cwd):
        show_json(decision)
    return EXIT_PASSED
