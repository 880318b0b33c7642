"""Shares many files out: among threads to wait for a model, among processes to compute."""

import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from skillcomply.pipeline.logs.finding import Candidate
from skillcomply.pipeline.logs.survey import Survey
from skillcomply.verdicts.survey import Session

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

_THREADS = 4
_MOST_PROCESSES, _FEWEST_FILES_EACH = 8, 30


def all_sessions(survey: Survey, files: Sequence[Candidate]) -> list[Session]:
    """In the order of the files."""
    if len(files) > 1 and any(step.needs_model for step in survey.exam.steps):
        from multiprocessing.pool import ThreadPool

        with ThreadPool(_THREADS) as pool:
            by_file = list(pool.imap(survey.sessions_in, files))
    elif (processes := _processes(len(files))) > 1:
        by_file = _in_processes(survey, files, processes)
    else:
        by_file = list(map(survey.sessions_in, files))
    return [session for sessions in by_file for session in sessions]


def _processes(files: int) -> int:
    if sys.platform != "linux":  # where a fork is not safe, a new process costs more than it saves
        return 1
    return min(len(os.sched_getaffinity(0)), _MOST_PROCESSES, files // _FEWEST_FILES_EACH)


def _in_processes(survey: Survey, files: Sequence[Candidate], number: int) -> list[list[Session]]:
    from multiprocessing import get_context

    context, workers = get_context("fork"), []
    by_file: list[list[Session]] = [[] for _ in files]
    try:
        for first in range(1, number):
            ours, theirs = context.Pipe(duplex=False)
            worker = context.Process(
                target=_work, args=(survey, files[first::number], ours, theirs)
            )
            worker.start()
            theirs.close()
            workers.append((worker, ours))
        by_file[::number] = map(survey.sessions_in, files[::number])
        for first, (_, results) in enumerate(workers, 1):
            try:
                by_file[first::number] = results.recv()
            except (EOFError, OSError):  # whatever stopped it can be reported from here
                by_file[first::number] = map(survey.sessions_in, files[first::number])
    finally:
        for worker, results in workers:
            results.close()
            worker.kill()
            worker.join()
    return by_file


def _work(
    survey: Survey, files: Sequence[Candidate], parents_end: "Connection", results: "Connection"
) -> None:
    parents_end.close()
    for each in (signal.SIGINT, signal.SIGTERM):
        signal.signal(each, signal.SIG_DFL)
    with suppress(Exception):
        results.send(list(map(survey.sessions_in, files)))
