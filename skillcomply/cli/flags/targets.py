"""The flags of `list`."""

from pathlib import Path

from skillcomply.cli.flags.shared import Commands, command


def add(commands: Commands) -> None:
    listing = command(
        commands, "list", "targets:list_targets", "list the targets, or those that changed"
    )
    listing.add_argument("dir", nargs="?", type=Path, default=Path(), metavar="DIR")
    listing.add_argument("--base", metavar="REF", help="only those changed since leaving REF")
    probing = listing.add_argument_group("probing")
    probing.add_argument(
        "--probe",
        action="store_true",
        help="start the real agents against a stub model, at no cost, "
        "and show whether each target's text reaches it",
    )
    probing.add_argument("--agent", help="one, or several with commas (default: all)")
    probing.add_argument(
        "--sandbox",
        choices=["docker", "local"],
        help="local runs a target's hooks and commands on this machine (default: docker)",
    )
    probing.add_argument("--jobs", type=int, metavar="N", help="agents started at a time")
