"""How large a target may be. docs/targets.md sets these beside the largest real ones."""

from skillcomply.errors import InputError

MOST_TEXT_BYTES = 2 * 2**20  # of a file that is read as instructions
MOST_BUNDLE_BYTES = 100 * 2**20
MOST_FILES = 10_000


class TooLargeError(InputError):
    """Beyond one of the limits."""


def file_too_large(path: str, most: int) -> TooLargeError:
    return TooLargeError(f"{path} is larger than the limit of {most >> 20} MB. Make it smaller.")
