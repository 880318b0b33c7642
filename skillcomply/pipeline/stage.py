"""What surrounds a target in its trials: companions, fixtures and the image."""

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from skillcomply.agents.base import Agent, Models
from skillcomply.config import Settings
from skillcomply.errors import MeasurementError
from skillcomply.exam.fields import is_configuration
from skillcomply.exam.model import TARGET, Exam, Scenario
from skillcomply.exam.pins import PIN_FOLDER
from skillcomply.gate.evidence import Side
from skillcomply.pipeline.subjects import Sources, Subject
from skillcomply.sandbox.base import Image
from skillcomply.targets.bundle import folder_members, read_member
from skillcomply.targets.companions import Company, Neighbours
from skillcomply.targets.model import File, Version
from skillcomply.targets.plugins import plugin_root
from skillcomply.targets.tree import Tree
from skillcomply.trials.sitting import Fixtures, Sitting

_MOST_REPOSITORY_BYTES = 100 * 2**20


@dataclass
class Stage:
    subject: Subject
    sources: Sources
    settings: Settings
    agent: Agent

    @cached_property
    def _sides(self) -> dict[Side, tuple[Neighbours, Version | None]]:
        sides: dict[Side, tuple[Neighbours, Version | None]] = {
            "base": (self.sources.base, self.subject.base),
            "head": (self.sources.head, self.subject.head),
        }
        return {side: sides[side] for side in self.subject.case.sides}

    @cached_property
    def _versions(self) -> list[Version]:
        return [version for _, version in self._sides.values() if version]

    @cached_property
    def _wanted(self) -> tuple[list[str], list[str]]:
        """One list for both sides: a companion is still there when head stops naming it."""
        policy, wanted, left_out = self.subject.case.policy, [], []
        for neighbours, version in self._sides.values():
            if version:
                named, rest = neighbours.relied_on(version)
                beside = neighbours.rules_beside(version.target.path) if policy.with_rules else []
                wanted += [*named, *neighbours.matching(policy.companions), *beside]
                left_out += rest
        own = {path for version in self._versions for path in version.files}
        paths = sorted(set(wanted) - own)
        return paths, sorted(set(left_out) - own - set(paths))

    @cached_property
    def companies(self) -> dict[Side, Company]:
        # With no file, the rest of its plugin is still there.
        root = next((version.plugin_root for version in self._versions), None)
        return {
            side: neighbours.company(version.plugin_root if version else root, self._wanted[0])
            for side, (neighbours, version) in self._sides.items()
        }

    @cached_property
    def image(self) -> Image | None:
        """From the base branch, since a build runs outside any sandbox."""
        policy, tree = self.subject.case.policy, self.sources.trusted
        if not policy.dockerfile:
            return Image(name=policy.image) if policy.image else None
        folder, name = posixpath.split(posixpath.normpath(policy.dockerfile))
        if tree.read_if_present(policy.dockerfile) is None:
            raise MeasurementError(
                f"There is no {policy.dockerfile}. Correct the setting `dockerfile`."
            )
        inside = (p for p in tree.under(folder) if not p.startswith(PIN_FOLDER))
        files = {posixpath.relpath(p, folder or "."): _file(tree, p) for p in inside}
        return Image(dockerfile=name, context={p: file for p, file in files.items() if file})

    def sitting(self, side: Side, scenario: Scenario, exam: Exam) -> Sitting:
        settings, version, company = self.settings, self._sides[side][1], self.companies[side]
        name = version.target.name if version else self.subject.case.name
        named = scenario.model_copy(update={"prompt": scenario.prompt.replace(TARGET, name)})
        copies = {to: self._copy(source) for to, source in scenario.copies.items()}
        return Sitting(
            side=side,
            scenario=named,
            version=version,
            company=company,
            launch=self.agent.launch(version, company, named, self._models),
            fixtures=Fixtures(self._repository if scenario.repository else {}, copies),
            image=self.image,
            turns=exam.limits.turns or settings.max_turns,
            seconds=exam.limits.seconds or settings.trial_seconds,
        )

    @property
    def _models(self) -> Models:
        return Models(self.settings.model, self.settings.models)

    def _copy(self, path: str) -> File:
        is_proposed = self.subject.case.exam_origin == "proposed"
        tree = self.sources.head.tree if is_proposed else self.sources.trusted
        real = tree.resolve(posixpath.normpath(path))
        file = _file(tree, real) if real and not real.startswith(PIN_FOLDER) else None
        if file is None:
            raise MeasurementError(f"The exam copies {path}, which is not on the base branch.")
        return file

    @cached_property
    def _repository(self) -> dict[str, File]:
        """The base commit, with no configuration of an agent's and no copy of the target."""
        neighbours, targets = self.sources.base, [version.target for version in self._versions]
        twins = [
            each
            for each in neighbours.targets.values()
            if any((each.kind, each.name) == (own.kind, own.name) for own in targets)
        ]
        folders = tuple(f"{each.folder}/" for each in twins if each.kind == "skill" and each.folder)
        paths = {each.path for each in (*twins, *targets)}
        paths |= {
            p
            for version in self._versions
            if version.target.kind == "skill"
            for p in version.files
            if version.target.folder
        }
        texts = {version.parts[""].content for version in self._versions} - {b""}
        files, size = {}, 0
        for path, real in folder_members(neighbours.tree, "").items():
            if any(
                p in paths or p.startswith(folders) or is_configuration(p) for p in (path, real)
            ):
                continue
            file = read_member(neighbours.tree, real)
            size += len(file.content)
            if size > _MOST_REPOSITORY_BYTES:
                raise MeasurementError(
                    f"The repository holds more than {_MOST_REPOSITORY_BYTES >> 20} MB. In the "
                    "exam, use `copy` for the files that the scenario needs."
                )
            if file.content not in texts:
                files[path] = file
        return files

    def describe(self, exam: Exam, edited: set[str], is_local: bool) -> None:
        """Notes all this in the case. `edited` holds the pull request's targets."""
        differences = tuple(self._differences(exam, is_local))
        self.subject.update(companions=tuple(self._companions()), differences=differences)
        if self.subject.case.change and (shared := self._changed_companions(edited)):
            self.subject.note(
                f"Its companions change too, and may be the cause: {_listed(shared)}."
            )

    def _differences(self, exam: Exam, is_local: bool) -> Iterator[str]:
        """How the test differs from real use."""
        if stubs := sorted({stub.program for each in exam.scenarios for stub in each.stubs}):
            yield f"stubs answered for {_listed(stubs)}"
        if any(each.web for each in exam.scenarios):
            yield "web results were canned"
        if any(each.replies for each in exam.scenarios):
            yield "the user's replies were scripted"
        for asked in sorted(filter(None, set(map(self.agent.own_model, self._versions)))):
            if (used := self._models.resolve(asked)) != asked:
                yield f"`{used}` stood in for its model `{asked}`"
        plugins = (company.plugin for company in self.companies.values() if company.plugin)
        if left_out := sorted({what for plugin in plugins for what in plugin.left_out}):
            yield f"{' and '.join(left_out)} were left out"
        if self._wanted[1]:
            yield f"it refers to {_listed(self._wanted[1])}, which the sandbox lacked"
        if self.image and is_local:
            yield "the local sandbox stood in for its image"

    def _companions(self) -> list[str]:
        roots = {c.plugin.root or "." for c in self.companies.values() if c.plugin}
        return [*(f"the plugin in {root}/" for root in sorted(roots)), *self._wanted[0]]

    def _changed_companions(self, changed: set[str]) -> list[str]:
        """Those of the pull request's other targets that share the sandbox."""
        roots = {version.plugin_root for version in self._versions} - {None}
        tree = self.sources.head.tree
        return sorted(
            path
            for path in changed - {self.subject.case.path}
            if path in self._wanted[0] or (roots and plugin_root(tree, path) in roots)
        )


def _file(tree: Tree, path: str) -> File | None:
    real = tree.resolve(path)
    return read_member(tree, real) if real and tree.mode(real) else None


def _listed(names: list[str], most: int = 5) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(f"`{name}`" for name in names[:most]) + more
