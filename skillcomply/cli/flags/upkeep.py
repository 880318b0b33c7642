"""The flags of `doctor` and `clean`."""

from pathlib import Path

from skillcomply.cli.flags.shared import Commands, add_models, command


def add(commands: Commands) -> None:
    doctor = command(
        commands, "doctor", "doctor:doctor", "check the engine, image, key, models and token"
    )
    doctor.add_argument("--agent", help="default: that of the settings")
    doctor.add_argument(
        "--sandbox", choices=["docker", "local"], default="docker", help="default: docker"
    )
    doctor.add_argument("--build", action="store_true", help="build or pull a missing image")
    add_models(doctor)

    clean = command(
        commands, "clean", "clean:clean", "remove what killed runs left, and outdated images"
    )
    clean.add_argument("--images", action="store_true", help="also the current images")
    clean.add_argument(
        "--cache",
        nargs="?",
        type=Path,
        const=True,
        metavar="DIR",
        help="also this repository's cached exams, trials and labels, or those in DIR",
    )
    clean.add_argument("--runs", action="store_true", help="also the runs in .skillcomply/runs")
    clean.add_argument("--all", action="store_true", help="the three together")
    clean.add_argument("--dry-run", action="store_true", help="list them, and remove nothing")
