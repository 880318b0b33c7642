"""The flags of `grade` and `trace`."""

from pathlib import Path

from skillcomply.cli.flags.shared import Commands, add_cache, command


def add(commands: Commands) -> None:
    grade = command(commands, "grade", "traces:grade", "grade saved traces against an exam")
    grade.add_argument("--exam", required=True, type=Path, metavar="FILE")
    grade.add_argument("traces", nargs="+", metavar="TRACE", help="the format is detected")
    grade.add_argument(
        "--labels", type=Path, metavar="FILE", help='for one trace: {"step_id": [event indexes]}'
    )
    grade.add_argument("--scenario", metavar="ID", help="skip steps that name other scenarios")
    grade.add_argument("--classifier-model", metavar="MODEL", help="labels steps with no match")
    add_cache(grade)

    trace = command(commands, "trace", "traces:trace", "show a trace's events")
    trace.add_argument("file", type=Path, metavar="FILE")
