"""Has every agent and model sit the tasks, and leaves a run folder."""

from collections.abc import Sequence
from pathlib import Path

from skillcomply.bench.agenda import agenda_of
from skillcomply.bench.scorecards import bench_result
from skillcomply.bench.task import Task
from skillcomply.config import Settings
from skillcomply.pages.bench import render_bench
from skillcomply.pages.report import render_page
from skillcomply.pipeline.measure import Options, measure
from skillcomply.runs.folder import HTML, RunFolder
from skillcomply.runs.model import Run
from skillcomply.verdicts.assess import assess
from skillcomply.verdicts.bench import BENCH, BenchResult

TRIALS_PAGE = "trials.html"


def run_tasks(
    tasks: Sequence[Task], seed: int, settings: Settings, options: Options
) -> BenchResult:
    with agenda_of(tasks, settings) as agenda:
        run = measure(agenda, options)
    result = bench_result(run, [task.facts for task in tasks], seed)
    publish_bench(run, result, options.out)
    return result


def publish_bench(run: Run, result: BenchResult, root: Path) -> None:
    folder = RunFolder(root)
    folder.write(BENCH, result.model_dump_json(indent=2) + "\n")
    folder.write(HTML, render_bench(result))
    folder.write(TRIALS_PAGE, render_page(run, assess(run)))
