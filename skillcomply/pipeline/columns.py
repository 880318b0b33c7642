"""Gives each target one case for each agent and model."""

from collections.abc import Callable
from dataclasses import replace
from itertools import zip_longest

from skillcomply.agents import agent_named
from skillcomply.config import Settings
from skillcomply.digest import digest
from skillcomply.pipeline.subjects import Agenda


def in_columns(settings: Settings, agenda_of: Callable[[Settings], Agenda]) -> Agenda:
    """The columns take turns, so that a short budget finishes whole rows."""
    agendas = []
    for column in settings.columns:
        agenda = agenda_of(settings.for_column(column))
        for subject in agenda.subjects:
            suffix = f"-{digest(column)[:6]}" if len(settings.columns) > 1 else ""
            subject.update(
                **column._asdict(),
                agent_version=agent_named(column.agent).version,
                folder=subject.case.folder + suffix,
            )
        agendas.append(agenda)
    rows = zip_longest(*(agenda.subjects for agenda in agendas))
    return replace(agendas[0], settings=settings, subjects=[s for row in rows for s in row if s])
