"""Lets targets start in order, so that a short budget finishes a few instead of none."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from statistics import fmean

from skillcomply.llm.meter import Meter
from skillcomply.trials.model import Trial

_TRIALS_FOR_A_VERDICT = 30
_ROUNDS_FOR_A_VERDICT = 5


class Admission:
    def __init__(self, meter: Meter, finished: Callable[[], list[Trial]]) -> None:
        self._meter, self._finished = meter, finished
        self._next = self._active = 0
        self._changed = threading.Condition()

    @contextmanager
    def turn(self, rank: int) -> Iterator[None]:
        with self._changed:
            while rank != self._next or (self._active and not self._has_room()):
                self._changed.wait(0.2)
            self._next += 1
            self._active += 1
        try:
            yield
        finally:
            with self._changed:
                self._active -= 1
                self._changed.notify_all()

    def _has_room(self) -> bool:
        trials = [trial for trial in self._finished() if not trial.problem]
        if not trials:
            return False
        targets = self._active + 1
        dollars = targets * _TRIALS_FOR_A_VERDICT * fmean(trial.dollars for trial in trials)
        seconds = targets * _ROUNDS_FOR_A_VERDICT * fmean(trial.seconds for trial in trials)
        return dollars < self._meter.dollars_left and seconds < self._meter.seconds_left
