"""Grading obey-cli's 322 real runs, beside `obey demo` on the same runs. Start-up counts.

Its demo checks one rule on each run, so the goal is for an exam of one rule: to run the tests
after the last edit, for which every shell call must be read. All ten rules are timed as well.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import yaml

from benchmarks import obey_runs
from benchmarks.harness import SKILLCOMPLY, Figure, medians, run


def measure(scratch: Path, repeats: int) -> Iterator[Figure]:
    records, logs, one_rule = obey_runs.runs(), scratch / "runs", scratch / "exam.yml"
    obey_runs.write_streams(records, logs)
    steps = yaml.safe_load(obey_runs.EXAM.read_bytes())["steps"]
    kept = [step for step in steps if step["id"] in ("edit_source", "command-required")]
    one_rule.write_text(yaml.safe_dump({"steps": kept}), "utf-8")

    def grade(exam: Path) -> None:
        if "Not measured" in run(*SKILLCOMPLY, "grade", "--exam", exam, logs):
            raise RuntimeError("some of the runs were not graded")

    works = (partial(grade, one_rule), partial(grade, obey_runs.EXAM))
    one, ten, theirs = medians(repeats, *works, partial(run, obey_runs.program(), "demo"))
    yield Figure(
        f"Grading {len(records)} real runs, one rule", one, "obey demo", theirs, most_ratio=1
    )
    yield Figure(f"Grading {len(records)} real runs, ten rules", ten, "obey demo", theirs)
