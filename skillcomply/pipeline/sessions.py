"""One target's trials: fetched from the cache or run, then labelled, graded and stored."""

from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from functools import partial
from multiprocessing.pool import ThreadPool

from skillcomply.console import progress
from skillcomply.digest import digest
from skillcomply.errors import MeasurementError
from skillcomply.exam.model import Exam
from skillcomply.gate.evidence import Side
from skillcomply.grading.classify import classify, label_questions
from skillcomply.grading.labels import Labels
from skillcomply.grading.match import match_labels
from skillcomply.grading.order import grade
from skillcomply.llm.meter import Stopped
from skillcomply.pipeline.bench import Bench
from skillcomply.pipeline.subjects import Subject
from skillcomply.runs.folder import RunFolder
from skillcomply.runs.model import Graded, Paper
from skillcomply.traces.model import Trace
from skillcomply.trials.model import Recording
from skillcomply.trials.sitting import Sitting

Seat = tuple[Side, str]  # and a scenario's id

_BASELINE_AGE = timedelta(days=30)


def label(bench: Bench, exam: Exam, trace: Trace) -> Labels:
    labels = match_labels(exam, trace)
    if questions := label_questions(exam, trace):
        ask = partial(classify, questions=questions, trace=trace)
        labels |= bench.remembered(
            "labels", bench.settings.classifier_model, questions, Labels, ask
        )
    return labels


class Session:
    def __init__(
        self, bench: Bench, folder: RunFolder, pool: ThreadPool, subject: Subject, paper: Paper
    ) -> None:
        assert paper.exam
        self.paper, self._exam = paper, paper.exam
        self._bench, self._folder, self._pool = bench, folder, pool
        versions = {"base": subject.base, "head": subject.head}
        self.sittings = {
            (side, scenario.id): Sitting.of(
                bench.agent, side, scenario, versions[side], paper.case.name
            )
            for scenario in self._exam.scored_scenarios
            for side in paper.case.sides
        }
        self._shelves = {seat: self._shelf(sitting) for seat, sitting in self.sittings.items()}

    def _shelf(self, sitting: Sitting) -> str:
        """Not the steps, nor the side: a trial can be graded again, and head becomes base."""
        bench, settings, scenario = self._bench, self._bench.settings, sitting.scenario
        return "trials/" + digest(
            (bench.endpoint.url, bench.sandboxes.identity, bench.agent.name),
            bench.agent.arguments(settings.model, settings.max_turns, as_root=False),
            bench.agent.environment(settings.model, url="", key=""),
            (settings.trial_seconds, scenario.id, scenario.files, sitting.launch),
        )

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
            newest = others[::-1][: most or self._bench.settings.baseline_trials]
            chosen += (own + (newest if with_baseline else []))[:most]
        self._pool.map(self._take, chosen, chunksize=1)

    def _cached(self, seat: Seat) -> list[Recording]:
        cache = self._bench.cache
        recordings = (cache.get(name, Recording) for name in cache.under(self._shelves[seat]))
        on_this_side = [each.with_trial(side=seat[0]) for each in recordings if each]
        return sorted(on_this_side, key=lambda each: each.trial.started)

    def run(self, wanted: Mapping[Seat, int]) -> list[Graded]:
        # The sides take turns, so that whatever happens to the model happens to both.
        turns = range(max(wanted.values(), default=0))
        seats = [seat for turn in turns for seat in self.sittings if wanted.get(seat, 0) > turn]
        return [each for each in self._pool.map(self._run_one, seats, chunksize=1) if each]

    def _run_one(self, seat: Seat) -> Graded | None:
        try:
            recording = self._bench.runner().run(self.sittings[seat])
        except Stopped:
            return None
        trial = recording.trial
        if not trial.problem:
            self._bench.cache.put(f"{self._shelves[seat]}/{trial.id}", recording, Recording)
        graded = self._take(recording)
        if not (graded.trial.problem and self._bench.meter.stopped):
            where = f"{self.paper.case.path}: {trial.side}, {trial.scenario}"
            progress(f"  {where}: {_outcome(graded)} ({trial.seconds:.0f} s)")
        return graded

    def _take(self, recording: Recording) -> Graded:
        graded, trial = Graded(recording.trial), recording.trial
        if not trial.problem:
            exam, trace = self._exam.on(trial.side), recording.read()
            try:
                labels = label(self._bench, exam, trace)
                graded = Graded(trial, trace, labels, grade(exam, trace, labels, trial.scenario))
            except MeasurementError as error:
                recording = recording.with_trial(problem=f"it could not be labelled: {error}")
                graded = Graded(recording.trial)
        self._folder.save_trial(self.paper.case, recording, graded.labels if graded.grade else None)
        self.paper.trials.append(graded)
        return graded

    def old_base(self) -> list[Graded]:
        """Base trials that were not run beside any of head's."""
        paired = {each.trial.run for each in self.paper.on("head")} | {self._bench.run_id}
        return [each for each in self.paper.on("base") if each.trial.run not in paired]

    def set_aside(self, trials: list[Graded]) -> None:
        for old in trials:
            trial = old.trial.model_copy(update={"set_aside": True})
            self.paper.trials[self.paper.trials.index(old)] = Graded(
                trial, old.trace, old.labels, old.grade
            )
            self._folder.save_facts(self.paper.case, trial)


def _outcome(graded: Graded) -> str:
    if not graded.grade:
        return f"not measured, {graded.trial.problem}"
    scored = graded.grade.scored
    return f"{sum(scored.values())} of {len(scored)} steps"
