"""What can become of a step. docs/grading.md has the meanings."""

from typing import Literal

Status = Literal[
    "passed",
    "missing",
    "incomplete",
    "out_of_order",
    "blocked",
    "flawed",
    "violated",
    "skipped",
    "unreached",
]
UNSCORED = ("skipped", "unreached")
