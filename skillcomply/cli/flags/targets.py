"""The flags of `list`."""

from pathlib import Path

from skillcomply.cli.flags.shared import Commands, command


def add(commands: Commands) -> None:
    listing = command(
        commands, "list", "targets:list_targets", "list the targets, or those that changed"
    )
    listing.add_argument("dir", nargs="?", type=Path, default=Path(), metavar="DIR")
    listing.add_argument("--base", metavar="REF", help="only those changed since leaving REF")
