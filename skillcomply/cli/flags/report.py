"""The flags of `report`."""

from pathlib import Path

from skillcomply.cli.flags.shared import Commands, command


def add(commands: Commands) -> None:
    report = command(
        commands, "report", "report:report", "render a stored run again, with no agent"
    )
    report.add_argument("run_dir", type=Path, metavar="RUN_DIR")
    report.add_argument(
        "--format",
        choices=["text", "comment", "markdown", "html", "junit", "badge"],
        default="text",
        help="what to print",
    )
