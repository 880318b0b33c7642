"""One target's trials: fetched from the cache or run, then labelled, graded and stored."""

from collections.abc import Mapping
from dataclasses import replace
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
from skillcomply.pipeline.measuring.shelves import Shelf, is_younger
from skillcomply.pipeline.measuring.stage import Stage
from skillcomply.runs.folder import RunFolder
from skillcomply.runs.model import Graded, Paper
from skillcomply.trials.model import Recording

if TYPE_CHECKING:
    from skillcomply.trials.runner import Runner

Seat = tuple[Side, str]  # and a scenario's id

_RESUMING_DAYS = 1


class Session:
    def __init__(
        self, clients: Clients, folder: RunFolder, pool: ThreadPool, stage: Stage, paper: Paper
    ) -> None:
        assert paper.exam
        self.paper, self._exam, self.image = paper, paper.exam, stage.image
        self._clients, self._folder, self._pool = clients, folder, pool
        self.shelves = {
            (side, scenario.id): Shelf(clients, stage.sitting(side, scenario, self._exam))
            for scenario in self._exam.scored_scenarios
            for side in paper.case.sides
        }
        self.key = digest([shelf.name for shelf in self.shelves.values()])
        self._paired = {clients.run_id}  # the runs that compared these very two sides

    @property
    def has_alike_sides(self) -> bool:
        """Then only chance could tell them apart."""
        sittings = {(scenario, shelf.name) for (_, scenario), shelf in self.shelves.items()}
        return len(sittings) * 2 == len(self.shelves)

    def recall(self, most: int | None, baseline_days: int) -> None:
        """Takes up earlier trials, at most `most` for each seat. Call it before any is run."""
        found = {seat: shelf.recordings() for seat, shelf in self.shelves.items()}
        # A run that was killed may have finished base's trials, and none of head's.
        begun = {name.rpartition("/")[2] for name in self._clients.cache.under(self._beginnings)}
        self._paired |= {
            each.trial.run
            for (side, _), recordings in found.items()
            for each in recordings
            if side == "head"
            or (digest(each.trial.run) in begun and is_younger(each, _RESUMING_DAYS))
        }
        chosen = []
        for recordings in found.values():
            own = [r for r in recordings if r.trial.run in self._paired and self.paper.case.change]
            others = [r for r in recordings if r not in own and is_younger(r, baseline_days)]
            newest = others[::-1][: most or self._clients.settings.baseline_trials]
            chosen += (own + newest)[:most]
        self._pool.map(self._take, chosen, chunksize=1)

    @property
    def _beginnings(self) -> str:
        return f"begun/{self.key}"

    def run(self, runner: "Runner", wanted: Mapping[Seat, int]) -> list[Graded]:
        if self.paper.case.change:
            self._clients.cache.put(f"{self._beginnings}/{digest(runner.run_id)}", True, bool)
        seats = taking_turns({seat: wanted.get(seat, 0) for seat in self.shelves})
        return [each for each in self._pool.map(partial(self._run_one, runner), seats, 1) if each]

    def _run_one(self, runner: "Runner", seat: Seat) -> Graded | None:
        recording = self.shelves[seat].add(runner)
        if not recording:
            return None
        trial, graded = recording.trial, self._take(recording)
        if not (graded.trial.problem and self._clients.meter.stopped):
            case = self.paper.case
            where = f"{case.title}: {case.side_name(trial.side)}, {trial.scenario}"
            progress(f"  {where}: {_outcome(graded)} ({trial.seconds:.0f} s)")
        return graded

    def _take(self, recording: Recording) -> Graded:
        graded, trial = Graded(recording.trial), recording.trial
        if not trial.problem:
            exam, trace = self._exam.on(trial.side), recording.read()
            try:
                labels, quotes = mark(lambda: self._clients, exam, trace, recording.files)
                result = grade(exam, trace, labels, trial.scenario, recording.files)
                graded = Graded(trial, trace, labels, result, quotes)
            except MeasurementError as error:
                problem = f"it could not be labelled: {error}"
                graded = Graded(recording.with_trial(problem=problem).trial)
        self._folder.save_trial(self.paper.case, recording, graded)
        if graded.trace:  # the gate needs no events, and they would fill the memory
            graded = replace(graded, trace=graded.trace.model_copy(update={"events": ()}))
        self.paper.trials.append(graded)
        return graded

    def old_base(self) -> list[Graded]:
        """Base trials that were not run beside head's."""
        return [each for each in self.paper.on("base") if each.trial.run not in self._paired]

    def set_aside(self, trials: list[Graded]) -> None:
        for old in trials:
            trial = old.trial.model_copy(update={"set_aside": True})
            self.paper.trials[self.paper.trials.index(old)] = replace(old, trial=trial)
            self._folder.save_facts(self.paper.case, trial)


def taking_turns(wanted: Mapping[Seat, int]) -> list[Seat]:
    """So that whatever happens to the model happens to both sides."""
    turns = range(max(wanted.values(), default=0))
    return [seat for turn in turns for seat, number in wanted.items() if number > turn]


def _outcome(graded: Graded) -> str:
    if not graded.grade:
        return f"not measured, {graded.trial.problem}"
    scored = graded.grade.scored
    return f"{sum(scored.values())} of {len(scored)} steps"
