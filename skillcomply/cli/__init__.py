"""The command line."""

from skillcomply.cli.main import main

__all__ = ["main"]
