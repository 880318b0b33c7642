"""One target's trials: fetched from the cache or run, then labelled, graded and stored."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial
from multiprocessing.pool import ThreadPool
from typing import TYPE_CHECKING

from skillcomply.console import progress
from skillcomply.digest import digest
from skillcomply.errors import MeasurementError
from skillcomply.gate.evidence import Side
from skillcomply.grading.order import grade
from skillcomply.pipeline.clients import Clients
from skillcomply.pipeline.marking import mark
from skillcomply.pipeline.stage import Stage
from skillcomply.runs.folder import RunFolder
from skillcomply.runs.model import Graded, Paper
from skillcomply.trials.model import Recording

if TYPE_CHECKING:
    from skillcomply.trials.runner import Runner

Seat = tuple[Side, str]  # and a scenario's id

_BASELINE_AGE = timedelta(days=30)


class Session:
    def __init__(
        self, clients: Clients, folder: RunFolder, pool: ThreadPool, stage: Stage, paper: Paper
    ) -> None:
        assert paper.exam
        self.paper, self._exam, self.image = paper, paper.exam, stage.image
        self._clients, self._folder, self._pool = clients, folder, pool
        self.sittings = {
            (side, scenario.id): stage.sitting(side, scenario, self._exam)
            for scenario in self._exam.scored_scenarios
            for side in paper.case.sides
        }
        # Not the steps: a trial can be graded again.
        setting = (clients.endpoint.url, clients.sandboxes.identity(self.image), clients.agent.name)
        self._shelves = {
            seat: f"trials/{digest(setting, sitting.shape)}"
            for seat, sitting in self.sittings.items()
        }

    @property
    def key(self) -> str:
        return digest(list(self._shelves.values()))

    def recall(self, most: int | None, with_baseline: bool) -> None:
        """Takes up earlier trials, at most `most` for each seat. Call it before any is run."""
        found = {seat: self._cached(seat) for seat in self.sittings}
        oldest = datetime.now(UTC) - _BASELINE_AGE
        paired = {r.trial.run for (side, _), each in found.items() if side == "head" for r in each}
        chosen = []
        for recordings in found.values():
            own = [
                each for each in recordings if each.trial.run in paired and self.paper.case.change
            ]
            others = [r for r in recordings if r not in own and r.trial.started > oldest]
            newest = others[::-1][: most or self._clients.settings.baseline_trials]
            chosen += (own + (newest if with_baseline else []))[:most]
        self._pool.map(self._take, chosen, chunksize=1)

    def _cached(self, seat: Seat) -> list[Recording]:
        cache = self._clients.cache
        recordings = (cache.get(name, Recording) for name in cache.under(self._shelves[seat]))
        on_this_side = [each.with_trial(side=seat[0]) for each in recordings if each]
        return sorted(on_this_side, key=lambda each: each.trial.started)

    def run(self, runner: "Runner", wanted: Mapping[Seat, int]) -> list[Graded]:
        # The sides take turns, so that whatever happens to the model happens to both.
        turns = range(max(wanted.values(), default=0))
        seats = [seat for turn in turns for seat in self.sittings if wanted.get(seat, 0) > turn]
        return [each for each in self._pool.map(partial(self._run_one, runner), seats, 1) if each]

    def _run_one(self, runner: "Runner", seat: Seat) -> Graded | None:
        with self._clients.meter.pace.slot():
            if self._clients.meter.stopped:
                return None
            recording = runner.run(self.sittings[seat])
        trial = recording.trial
        if not trial.problem:
            self._clients.cache.put(f"{self._shelves[seat]}/{trial.id}", recording, Recording)
        graded = self._take(recording)
        if not (graded.trial.problem and self._clients.meter.stopped):
            where = f"{self.paper.case.path}: {trial.side}, {trial.scenario}"
            progress(f"  {where}: {_outcome(graded)} ({trial.seconds:.0f} s)")
        return graded

    def _take(self, recording: Recording) -> Graded:
        graded, trial = Graded(recording.trial), recording.trial
        if not trial.problem:
            exam, trace = self._exam.on(trial.side), recording.read()
            try:
                labels, quotes = mark(lambda: self._clients, exam, trace, recording.files)
                result = grade(exam, trace, labels, trial.scenario)
                graded = Graded(trial, trace, labels, result, quotes)
            except MeasurementError as error:
                problem = f"it could not be labelled: {error}"
                graded = Graded(recording.with_trial(problem=problem).trial)
        self._folder.save_trial(self.paper.case, recording, graded)
        self.paper.trials.append(graded)
        return graded

    def old_base(self) -> list[Graded]:
        """Base trials that were not run beside any of head's."""
        paired = {each.trial.run for each in self.paper.on("head")} | {self._clients.run_id}
        return [each for each in self.paper.on("base") if each.trial.run not in paired]

    def set_aside(self, trials: list[Graded]) -> None:
        for old in trials:
            trial = old.trial.model_copy(update={"set_aside": True})
            self.paper.trials[self.paper.trials.index(old)] = replace(old, trial=trial)
            self._folder.save_facts(self.paper.case, trial)


def _outcome(graded: Graded) -> str:
    if not graded.grade:
        return f"not measured, {graded.trial.problem}"
    scored = graded.grade.scored
    return f"{sum(scored.values())} of {len(scored)} steps"
