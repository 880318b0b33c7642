"""The flags of `site`."""

from pathlib import Path

from skillcomply.cli.flags.shared import Commands, command


def add(commands: Commands) -> None:
    site = command(
        commands, "site", "site:site", "add stored runs to a static site: history, drift, ranks"
    )
    site.add_argument(
        "runs",
        nargs="*",
        type=Path,
        metavar="RUN_DIR",
        help="a run folder, or a folder that holds some (default: .skillcomply/runs)",
    )
    site.add_argument(
        "--out",
        type=Path,
        default=Path("skillcomply-site"),
        metavar="DIR",
        help="the site, which keeps its earlier runs (default: skillcomply-site)",
    )
    site.add_argument(
        "--reports",
        type=int,
        metavar="N",
        help="keep only the newest N runs' reports; 0 publishes no trace (default: all)",
    )
