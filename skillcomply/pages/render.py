"""Fills a template. Whatever goes into it stays text."""

from functools import cache

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from skillcomply import text
from skillcomply.pages import looks
from skillcomply.pages.frame import TEMPLATES, moment, shown
from skillcomply.report import wording


def render(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=lambda value: shown(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals |= {"wording": wording, "looks": looks, "count": text.count}
    environment.filters |= {"percent": wording.percent, "dollars": wording.dollars}
    environment.filters |= {"sentence": text.sentence, "one_line": text.one_line, "moment": moment}
    return environment
