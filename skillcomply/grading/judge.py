"""Has a model judge the steps that are about content: the final answer, or a written file."""

from collections.abc import Mapping
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from skillcomply.exam.model import Exam, Step
from skillcomply.frozen import Frozen
from skillcomply.grading.labels import Labels
from skillcomply.llm.asking import Model, Question, ask
from skillcomply.patterns import glob_matches
from skillcomply.text import both_ends
from skillcomply.traces.model import Trace

ANSWER = "(the final answer)"

_DOCUMENT_CHARACTERS, _TOTAL_CHARACTERS = 60_000, 240_000


class _Judgement(Frozen):
    quote: str
    holds: bool


class Quote(Frozen):
    document: str
    text: str


Quotes = dict[str, Quote]  # for each step whose claim holds


def files_in(trace: Trace) -> dict[str, str]:
    """For a trace that came without its files: each as far as the calls spell it out."""
    files: dict[str, str] = {}
    for event in (each for each in trace.events if not each.refused):
        for part in event.parts:
            for path in part.writes if part.ran and part.content else ():
                earlier = "" if event.tool == "Write" else files.get(path, "")
                files[path] = f"{earlier}\n{part.content}".lstrip("\n")
    return files


def content_question(exam: Exam, trace: Trace, files: Mapping[str, str]) -> Question | None:
    """The model sees neither the side, nor the prompt, nor whether a claim is wanted or banned."""
    answer = "\n\n".join(_answers(trace))
    texts = {**files, **({ANSWER: answer} if answer else {})}
    checks = [
        {"id": step.id, "claim": step.detector.description or step.title, "documents": names}
        for step in exam.steps
        if (names := _documents(step, texts))
    ]
    if not checks:
        return None
    used = {name for check in checks for name in check["documents"]}
    most = min(_DOCUMENT_CHARACTERS, _TOTAL_CHARACTERS // len(used))
    documents = {name: both_ends(texts[name], most) for name in sorted(used)}
    ids = [str(check["id"]) for check in checks]
    properties = dict.fromkeys(ids, _Judgement.model_json_schema())
    return Question(
        "a judgement with a true quotation",
        Path(__file__).with_suffix(".md").read_text("utf-8"),
        {"checks": checks, "documents": documents},
        {"type": "object", "properties": properties, "required": ids},
    )


def _documents(step: Step, texts: Mapping[str, str]) -> list[str]:
    judge = step.detector.judge
    if judge is None:
        return []
    if judge.file is None:
        return [ANSWER] if ANSWER in texts else []
    return [name for name in texts if name != ANSWER and glob_matches(judge.file, name)]


def _answers(trace: Trace) -> list[str]:
    """The words with which the agent ended each of its turns. A spare reply adds a turn."""
    own = [event for event in trace.events if not event.by_subagent]
    return [
        event.input
        for event, following in zip_longest(own, own[1:])
        if event.action == "text" and (following is None or following.action == "user")
    ]


def judge_content(model: Model, question: Question) -> Quotes:
    return ask(model, question, partial(_accept, question))


def _accept(question: Question, answer: dict[str, Any]) -> Quotes:
    judgements, quotes = TypeAdapter(dict[str, _Judgement]).validate_python(answer), {}
    for check in question.material["checks"]:
        id, documents = check["id"], question.material["documents"]
        if id not in judgements:
            raise ValueError(f"there is no judgement of {id!r}")
        if judgements[id].holds:
            words = " ".join(judgements[id].quote.split())
            holders = [n for n in check["documents"] if words in " ".join(documents[n].split())]
            if not (words and holders):
                raise ValueError(f"the quote for {id!r} is not in its documents; copy it exactly")
            quotes[id] = Quote(document=holders[0], text=words)
    return quotes


def content_labels(exam: Exam, trace: Trace, quotes: Quotes) -> Labels:
    """A file counts as of its last edit. One that a script wrote counts as of the last event."""
    labels: Labels = {step.id: () for step in exam.steps if step.detector.judge}
    last = [event for event in trace.events if not event.failed][-1:]
    for step, quote in quotes.items():
        edits = [
            (event.index, number)
            for event in trace.events
            for number, part in enumerate(event.parts)
            if quote.document in part.writes and part.ran and not event.refused
            if event.action == "shell" or not event.failed
        ]
        labels[step] = tuple(edits[-1:] or [(event.index, 0) for event in last])
    return labels
