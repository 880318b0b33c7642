"""When a description changes, tries the prompts for which the target must not load."""

from collections import Counter
from dataclasses import replace
from functools import partial
from multiprocessing.pool import ThreadPool
from typing import TYPE_CHECKING

from skillcomply.console import progress
from skillcomply.exam.model import Exam
from skillcomply.gate import misfires
from skillcomply.gate.evidence import SIDES
from skillcomply.pipeline.agenda.subjects import Subject
from skillcomply.pipeline.clients import Clients
from skillcomply.pipeline.measuring.sessions import Seat, taking_turns
from skillcomply.pipeline.measuring.shelves import Shelf
from skillcomply.pipeline.measuring.stage import Stage
from skillcomply.runs.folder import RunFolder
from skillcomply.runs.model import Manifest, Paper, near_miss_prompts
from skillcomply.text import count
from skillcomply.trials.model import Recording
from skillcomply.trials.sitting import Sitting

if TYPE_CHECKING:
    from skillcomply.trials.runner import Runner

_TURNS = 5  # an agent picks its skills before it sets to work
_MOST_FAILURES = 4  # of one prompt on one side
_TRIGGERS = ("description", "when_to_use", "disable-model-invocation")


def has_new_trigger(subject: Subject) -> bool:
    edit = subject.edit
    if not edit or subject.case.kind == "rule":
        return False
    old, new = edit.base.header, edit.head.header
    return any(old.text(key).split() != new.text(key).split() for key in _TRIGGERS)


class NearMisses:
    def __init__(
        self, clients: Clients, folder: RunFolder, pool: ThreadPool, stage: Stage, paper: Paper
    ) -> None:
        assert paper.exam
        self._clients, self._folder, self._pool = clients, folder, pool
        self._paper, self._image = paper, stage.image
        sittings = _sittings(stage, paper.exam)
        # No other edit's trials serve as base, since a model can drift behind its name.
        edit = [version.digest for version in stage.versions]
        self._shelves = {seat: Shelf(clients, each, edit) for seat, each in sittings.items()}
        self._cached = {seat: shelf.recordings() for seat, shelf in self._shelves.items()}

    def finish(self, manifest: Manifest, held_back: str | None) -> str | None:
        """Returns why it could not. With `held_back`, that is why no trial may be run."""
        paper, rules = self._paper, self._paper.rules(manifest.gated_targets)
        while wanted := misfires.next_round(paper.firings, rules, manifest.setup.trials):
            failed = Counter((t.side, t.scenario) for t in paper.near_misses if t.problem)
            if recalled := [seat for seat in wanted if self._cached[seat]]:
                for seat in recalled:
                    self._keep(self._cached[seat].pop(0))
            elif reason := held_back or self._clients.meter.stopped:
                return reason
            elif any(failed[seat] >= _MOST_FAILURES for seat in wanted):
                return f"its near-miss prompts could not be tried: {self._last_problem}"
            else:
                progress(f"{paper.case.title}: {count(sum(wanted.values()), 'near-miss trial')}")
                run = partial(self._run_one, self._clients.runner(self._image))
                self._pool.map(run, taking_turns(wanted), chunksize=1)
        return None

    @property
    def _last_problem(self) -> str:
        return next(each.problem for each in reversed(self._paper.near_misses) if each.problem)

    def _run_one(self, runner: "Runner", seat: Seat) -> None:
        if recording := self._shelves[seat].add(runner):
            self._keep(recording)

    def _keep(self, recording: Recording) -> None:
        self._folder.save_near_miss(self._paper.case, recording)
        self._paper.near_misses.append(recording.trial)


def _sittings(stage: Stage, exam: Exam) -> dict[Seat, Sitting]:
    """In the neutral scenario's world."""
    world = min(exam.scored_scenarios, key=lambda each: each.level_name != "neutral")
    sittings, exam = {}, exam.model_copy(update={"outcomes": ()})
    for id, prompt in near_miss_prompts(exam).items():
        own = {"id": id, "level_name": "neutral", "prompt": prompt, "replies": ()}
        for side in SIDES:
            sitting = stage.sitting(side, world.model_copy(update=own), exam)
            sittings[side, id] = replace(sitting, turns=min(sitting.turns, _TURNS))
    return sittings
