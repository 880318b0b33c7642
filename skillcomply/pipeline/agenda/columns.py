"""Gives each target one case for each agent and model."""

from collections.abc import Callable
from dataclasses import replace
from itertools import compress, zip_longest

from skillcomply.agents import agent_named
from skillcomply.agents.columns import Column
from skillcomply.config import Settings
from skillcomply.digest import digest
from skillcomply.pipeline.agenda.subjects import Agenda


def in_columns(settings: Settings, agenda_of: Callable[[Settings], Agenda]) -> Agenda:
    """The columns take turns, so that a short budget finishes whole rows."""
    agendas = []
    for column in settings.columns:
        agenda, title = agenda_of(settings.for_column(column)), _title(column, settings.columns)
        for subject in agenda.subjects:
            subject.update(
                **column._asdict(),
                agent_version=agent_named(column.agent).version,
                column=title,
                folder=subject.case.folder + (title and f"-{digest(column)[:6]}"),
            )
        agendas.append(agenda)
    rows = zip_longest(*(agenda.subjects for agenda in agendas))
    return replace(agendas[0], settings=settings, subjects=[s for row in rows for s in row if s])


def _title(column: Column, columns: list[Column]) -> str:
    """As little as tells it from the others."""
    differs = (len(set(names)) > 1 for names in zip(*columns, strict=True))
    return ", ".join(compress(column, differs))
