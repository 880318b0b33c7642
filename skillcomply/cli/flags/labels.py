"""The flags of `calibrate` and `label`."""

from pathlib import Path

from skillcomply.cli.flags.shared import Commands, add_cache, command


def add(commands: Commands) -> None:
    calibrate = command(
        commands, "calibrate", "labels:calibrate", "measure a classifier's precision and recall"
    )
    calibrate.add_argument(
        "paths",
        nargs="*",
        type=Path,
        metavar="PATH",
        help="your own labels: a run's or a trial's folder, or a labelled set in YAML (default: "
        "the bundled, model-labelled set)",
    )
    calibrate.add_argument(
        "--exam", type=Path, metavar="FILE", help="each PATH is a trace, beside NAME.labels.json"
    )
    calibrate.add_argument("--classifier-model", metavar="MODEL", help="the model to measure")
    calibrate.add_argument("--jobs", type=int, metavar="N", help="traces at a time (default: 4)")
    calibrate.add_argument("--max-dollars", type=float, metavar="D", help="default: 20")
    calibrate.add_argument("--max-minutes", type=float, metavar="M", help="default: 45")
    add_cache(calibrate)

    label = command(
        commands, "label", "labels:label", "show or correct a trial's labels, and grade again"
    )
    label.add_argument("trial_dir", type=Path, metavar="TRIAL_DIR", help="within a run folder")
    label.add_argument(
        "corrections",
        nargs="*",
        metavar="STEP=EVENTS",
        help="all of the step's events: 3,5.1 is event 3 and the second command of event 5",
    )
