"""The most that a trace may hold. docs/logs.md gives each beside the largest real one."""

from skillcomply.errors import InputError

MEGABYTE = 1 << 20

FILE_BYTES = 1024 * MEGABYTE
DOCUMENT_BYTES = 256 * MEGABYTE  # a file that is one JSON value
RECORD_BYTES = 64 * MEGABYTE  # a line, or a step of such a document
RECORD_VALUES = 1_000_000
DEPTH = 200
SCRIPT_CHARACTERS = 1_000_000
EVENTS = 1_000_000  # each command of a shell call counts as one
UNKNOWN_LINES = 10_000  # before the first that shows the format


class TooLargeError(InputError):
    def __init__(self, what: str) -> None:
        super().__init__(
            f"{what}, which is past the limit for a trace. Check that this is an agent's log, "
            "and split or trim it if so."
        )


def check_events(number: int) -> None:
    if number > EVENTS:
        raise TooLargeError(f"it holds over {EVENTS:,} events and commands")


def check_script(script: str) -> None:
    if len(script) > SCRIPT_CHARACTERS:
        raise TooLargeError(f"a shell call is over {SCRIPT_CHARACTERS:,} characters long")
