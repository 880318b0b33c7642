"""Measure each speed goal beside its peer, in one run. The model is simulated.

Run it as `python -m benchmarks.speed`. It exits with 1 if a goal is missed, and otherwise with 3 if
a row could not be measured. benchmarks/rows says how to add a row.
"""

import argparse
import json
import os
import pkgutil
import sys
import tempfile
from dataclasses import asdict
from importlib import import_module
from pathlib import Path

from benchmarks import rows
from benchmarks.harness import Figure, Unavailable, use_clean_environment
from skillcomply.errors import MeasurementError
from skillcomply.report.timeline import columns


def main() -> int:
    names = [module.name for module in pkgutil.iter_modules(rows.__path__)]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=names, help="a row; may be repeated")
    parser.add_argument("--repeats", type=int, default=5, help="medians are of this many (5)")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    if options.repeats < 1:
        parser.error("--repeats must be at least 1")
    figures: list[tuple[str, Figure]] = []
    skipped: dict[str, str] = {}
    for name in options.only or names:
        print(f"Measuring {name}", file=sys.stderr)
        with tempfile.TemporaryDirectory() as home, tempfile.TemporaryDirectory() as scratch:
            use_clean_environment(Path(home))
            row = import_module(f"{rows.__name__}.{name}")
            try:
                figures += [(name, each) for each in row.measure(Path(scratch), options.repeats)]
            except (Unavailable, MeasurementError, RuntimeError) as reason:  # the rest go on
                skipped[name] = str(reason)
    if options.json:
        found = [{"row": name, **asdict(each), "met": each.met} for name, each in figures]
        print(json.dumps({"cpus": os.cpu_count(), "figures": found, "skipped": skipped}, indent=2))
    else:
        head = ["Row", "Work", "Ours", "Beside", "", "Ratio", "Goal", ""]
        print(columns([head, *([name, *_cells(each)] for name, each in figures)]))
        for name, why in skipped.items():
            print(f"{name} was not measured: {why}")
    return 1 if any(each.met is False for _, each in figures) else 3 if skipped else 0


def _cells(figure: Figure) -> list[str]:
    def amount(value: float | None) -> str:
        return "" if value is None else f"{value:,.{2 if value < 100 else 0}f} {figure.unit}"

    goals = [
        f"at most {figure.most_ratio:g} times" if figure.most_ratio else "",
        f"under {figure.under:,g} {figure.unit}" if figure.under else "",
    ]
    return [
        figure.work,
        amount(figure.ours),
        amount(figure.theirs),
        figure.beside,
        f"{figure.ours / figure.theirs:.2f}" if figure.theirs else "",
        ", ".join(filter(None, goals)),
        {True: "met", False: "MISSED", None: ""}[figure.met],
    ]


if __name__ == "__main__":
    sys.exit(main())
