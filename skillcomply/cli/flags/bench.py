"""The flags of `bench list|new|check|run|chain`."""

from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path

from skillcomply.cli.flags.shared import Commands, add_cache, add_out, command

_ABOUT = "which agent and model follows a process?"


def add(commands: Commands) -> None:
    bench = commands.add_parser("bench", help=f"the benchmark: {_ABOUT}")
    bench.description = f"The benchmark: {_ABOUT}"
    actions = bench.add_subparsers(title="commands", metavar="COMMAND", required=True)

    _add_choice(command(actions, "list", "bench_tasks:list_tasks", "show the catalogue of tasks"))

    new = command(actions, "new", "bench_tasks:new", "make a task from a template, and check it")
    new.add_argument("name", metavar="NAME", help="small letters, digits and hyphens")
    new.add_argument("--dir", type=Path, help="where it goes (default: .skillcomply/tasks)")

    summary = "grade each task's scripted runs on this machine, with no key and no Docker"
    _add_choice(command(actions, "check", "bench_tasks:check", summary))

    run = command(actions, "run", "bench:run", "rank agents and models on the tasks")
    _add_choice(run)
    _add_entrants(run)
    run.add_argument("--trials", type=int, metavar="N", help="for each task (default: 3)")
    run.add_argument("--dry-run", action="store_true", help="estimate the cost, and spend nothing")
    add_cache(run)

    summary = "see how far an instruction carries through skills that create skills"
    chain = command(actions, "chain", "bench:chain", summary)
    _add_entrants(chain)
    chain.add_argument("--rounds", type=_few, default=5, metavar="N", help="at most (default: 5)")
    chain.add_argument(
        "--chains", type=_few, default=1, metavar="N", help="for each model (default: 1)"
    )
    chain.add_argument(
        "--judge-model", dest="gen_model", metavar="MODEL", help="default: the setting gen_model"
    )


def _few(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= 100):
        raise ArgumentTypeError("give a whole number from 1 to 100")
    return int(text)


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def _add_choice(parser: ArgumentParser) -> None:
    parser.add_argument(
        "tasks", nargs="*", metavar="TASK", help="a name or a folder (default: all)"
    )
    parser.add_argument(
        "--seed", type=int, default=0, metavar="N", help="of the input (default: 0)"
    )
    filters = parser.add_argument_group("filters (each takes several, with commas)")
    examples = {
        "domain": "such as data",
        "complexity": "smoke or full",
        "dimension": "such as ordering",
        "tag": "such as retry",
    }
    for name, example in examples.items():
        filters.add_argument(f"--{name}", type=_names, action="extend", default=[], help=example)


def _add_entrants(parser: ArgumentParser) -> None:
    several = "several, with commas"
    parser.add_argument("--agent", type=_names, action="extend", help=f"{several} (claude-code)")
    parser.add_argument(
        "--model", type=_names, action="extend", help=f"{several} (the agent's own)"
    )
    parser.add_argument(
        "--simulated", action="store_true", help="with simulated models: no key and no Docker"
    )
    parser.add_argument(
        "--sandbox",
        choices=["docker", "local"],
        help="local isolates nothing (default: docker, or local with simulated models)",
    )
    parser.add_argument("--jobs", type=int, metavar="N", help="agents at a time")
    parser.add_argument("--max-dollars", type=float, metavar="D", help="default: 20")
    parser.add_argument("--max-minutes", type=float, metavar="M", help="default: 45")
    add_out(parser)
