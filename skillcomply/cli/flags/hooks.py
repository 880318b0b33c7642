"""The flags of `hooks` and `enforce`."""

from pathlib import Path

from skillcomply.cli.flags.shared import Commands, command


def add(commands: Commands) -> None:
    hooks = command(commands, "hooks", "hooks:hooks", "turn ignored steps into Claude Code hooks")
    hooks.add_argument("run_dir", type=Path, metavar="RUN_DIR")
    which = hooks.add_mutually_exclusive_group()
    which.add_argument(
        "--below",
        type=float,
        metavar="RATE",
        help="for steps followed less often than this (default: the exam's, or 0.6)",
    )
    which.add_argument(
        "--step", action="append", default=[], metavar="ID", help="for this step; may be repeated"
    )
    hooks.add_argument(
        "--when-loaded", action="store_true", help="a skill's hooks apply only once it is loaded"
    )
    hooks.add_argument("--program", metavar="COMMAND", help="how a hook starts skillcomply")
    hooks.add_argument("--install", action="store_true", help="write them into this project")
    hooks.add_argument("--local", action="store_true", help="use .claude/settings.local.json")
    hooks.add_argument("--force", action="store_true", help="replace rules installed earlier")

    enforce = command(commands, "enforce", "enforce:enforce", "what an installed hook runs")
    enforce.add_argument("rules", type=Path, metavar="FILE", help="as `hooks` wrote it")
