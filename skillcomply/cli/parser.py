"""Puts the commands together."""

from argparse import ArgumentParser, RawDescriptionHelpFormatter
from importlib import import_module
from importlib.util import find_spec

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


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="skillcomply",
        description=_ABOUT,
        epilog=_FIRST_STEPS,
        formatter_class=RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"skillcomply {__version__}")
    commands = parser.add_subparsers(dest="command", title="commands", metavar="COMMAND")
    for (
        group
    ) in "setup targets measure traces report site labels hooks bench schema upkeep".split():
        if find_spec(name := f"skillcomply.cli.flags.{group}"):
            import_module(name).add(commands)
    return parser
