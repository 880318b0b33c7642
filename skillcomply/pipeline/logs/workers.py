"""Shares many files out: among threads to wait for a model, among processes to compute."""

import os
import pickle
import signal
import sys
from collections.abc import Sequence
from typing import BinaryIO

from skillcomply.pipeline.logs.finding import Candidate
from skillcomply.pipeline.logs.survey import Survey
from skillcomply.verdicts.survey import Session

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
    """Not with `multiprocessing`, which takes longer to import than a dozen logs to grade."""
    workers: list[tuple[int, BinaryIO]] = []
    by_file: list[list[Session]] = [[] for _ in files]
    try:
        workers += (_fork(survey, files[first::number]) for first in range(1, number))
        by_file[::number] = map(survey.sessions_in, files[::number])
        for first, (_, results) in enumerate(workers, 1):
            try:
                by_file[first::number] = pickle.load(results)
            except (EOFError, pickle.UnpicklingError):  # what stopped it is reported from here
                by_file[first::number] = map(survey.sessions_in, files[first::number])
    finally:
        for process, results in workers:
            results.close()
            os.kill(process, signal.SIGKILL)
            os.waitpid(process, 0)
    return by_file


def _fork(survey: Survey, files: Sequence[Candidate]) -> tuple[int, BinaryIO]:
    reading, writing = os.pipe()
    if process := os.fork():
        os.close(writing)
        return process, os.fdopen(reading, "rb")
    try:
        os.close(reading)
        with os.fdopen(writing, "wb") as results:
            pickle.dump(list(map(survey.sessions_in, files)), results)
    finally:
        os._exit(0)
