"""The commands, their flags and their help."""

from argparse import ArgumentParser, RawDescriptionHelpFormatter
from pathlib import Path

from skillcomply import __version__

_ABOUT = """\
Does a coding agent still do what its instruction files say?

A target is a skill, a rule file or an agent definition. skillcomply writes an exam for it, has a
real agent sit the exam in a sandbox, and grades what the agent did."""

_FIRST_STEPS = """\
first steps:
  skillcomply demo                     see a whole comparison, with no key and no Docker
  skillcomply list                     find the targets in this repository
  skillcomply diff --base main         test your edits (needs ANTHROPIC_API_KEY and Docker)
  skillcomply init                     do that on every pull request

exit codes: 0 passed, 1 the gate failed, 2 bad usage or input, 3 could not measure"""

_TARGET_HELP = "a skill's folder or SKILL.md, a rule file, or an agent definition"


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="skillcomply",
        description=_ABOUT,
        epilog=_FIRST_STEPS,
        formatter_class=RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"skillcomply {__version__}")
    commands = parser.add_subparsers(dest="command", title="commands", metavar="COMMAND")

    def command(name: str, handler: str, summary: str) -> ArgumentParser:
        sub = commands.add_parser(
            name, help=summary, description=f"{summary[0].upper()}{summary[1:]}."
        )
        sub.set_defaults(handler=handler)
        sub.add_argument("--json", action="store_true", help="print one JSON document")
        return sub

    demo = command(
        "demo", "demo:demo", "compare two edits of a bundled repository; simulated model"
    )
    _add_out(demo)

    listing = command("list", "targets:list_targets", "list the targets, or those that changed")
    listing.add_argument("dir", nargs="?", type=Path, default=Path(), metavar="DIR")
    listing.add_argument("--base", metavar="REF", help="only those changed since leaving REF")

    plan = command("plan", "plan:plan", "write and show a target's exam, and run no agent")
    plan.add_argument("target", type=Path, metavar="TARGET", help=_TARGET_HELP)
    plan.add_argument("--pin", action="store_true", help="save it under .skillcomply/exams/")
    plan.add_argument("--force", action="store_true", help="write a new one, even if one is pinned")
    plan.add_argument(
        "--evals",
        nargs="?",
        const="",
        metavar="PATH",
        help="ask no model, and add the cases of skill-creator or `claude plugin eval` instead",
    )
    _add_models(plan)
    _add_cache(plan)

    run = command("run", "measure:run", "measure targets as they stand")
    run.add_argument("targets", nargs="+", type=Path, metavar="TARGET", help=_TARGET_HELP)
    _add_measuring(run, "default: 3")

    diff = command("diff", "measure:diff", "compare the changed targets, base against head")
    diff.add_argument("--base", required=True, metavar="REF", help="the branch to merge into")
    diff.add_argument("--head", metavar="REF", help="default: the working tree")
    diff.add_argument("--rerun", action="store_true", help="add trials to the evidence so far")
    diff.add_argument(
        "--thorough",
        action="store_const",
        const=True,
        help="buy the trials that a small drop needs",
    )
    _add_measuring(diff, "default: as many as the gate needs")

    grade = command("grade", "traces:grade", "grade saved traces against an exam")
    grade.add_argument("--exam", required=True, type=Path, metavar="FILE")
    grade.add_argument("traces", nargs="+", metavar="TRACE", help="the format is detected")
    grade.add_argument(
        "--labels", type=Path, metavar="FILE", help='for one trace: {"step_id": [event indexes]}'
    )
    grade.add_argument("--scenario", metavar="ID", help="skip steps that name other scenarios")
    grade.add_argument("--classifier-model", metavar="MODEL", help="labels steps with no match")
    _add_cache(grade)

    trace = command("trace", "traces:trace", "show a trace's events")
    trace.add_argument("file", type=Path, metavar="FILE")

    report = command("report", "report:report", "render a stored run again, with no agent")
    report.add_argument("run_dir", type=Path, metavar="RUN_DIR")
    report.add_argument(
        "--format", choices=["text", "comment", "markdown"], default="text", help="what to print"
    )

    init = command("init", "init:init", "write the workflows and settings for a repository")
    init.add_argument("dir", nargs="?", type=Path, default=Path(), metavar="DIR")
    init.add_argument("--action", metavar="OWNER/REPO@REF", help="where the action is published")
    return parser


def _add_out(parser: ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, metavar="DIR", help="the run folder to write")


def _add_models(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("models (defaults are in .skillcomply/config.yml)")
    group.add_argument("--model", help="the agent's model (default: claude-haiku-5-5)")
    group.add_argument("--gen-model", metavar="MODEL", help="writes exams (claude-sonnet-5-5)")
    group.add_argument(
        "--classifier-model", metavar="MODEL", help="labels steps with no match (claude-haiku-5-5)"
    )


def _add_cache(parser: ArgumentParser) -> None:
    group = parser.add_mutually_exclusive_group()
    group.add_argument("--cache", type=Path, metavar="DIR", help="default: in ~/.cache/skillcomply")
    group.add_argument("--no-cache", action="store_true", help="reuse nothing, and keep nothing")


def _add_measuring(parser: ArgumentParser, usual_trials: str) -> None:
    _add_models(parser)
    parser.add_argument("--agent", help="default: claude-code")
    parser.add_argument(
        "--sandbox",
        choices=["docker", "local"],
        default="docker",
        help="local isolates nothing: use it only for files that you trust (default: docker)",
    )
    parser.add_argument(
        "--trials", type=int, metavar="N", help=f"exactly N per scenario and side ({usual_trials})"
    )
    parser.add_argument("--jobs", type=int, metavar="N", help="trials at a time (default: 4)")
    parser.add_argument("--max-dollars", type=float, metavar="D", help="default: 20")
    parser.add_argument("--max-minutes", type=float, metavar="M", help="default: 45")
    parser.add_argument(
        "--dry-run", action="store_true", help="estimate the cost, and spend nothing"
    )
    _add_out(parser)
    _add_cache(parser)
