"""Detects a trace's format and reads it."""

from skillcomply.errors import InputError
from skillcomply.text import count, decode
from skillcomply.traces.claude_stream import ClaudeStream
from skillcomply.traces.codex_stream import CodexStream
from skillcomply.traces.gemini_stream import GeminiStream
from skillcomply.traces.jsonlines import read_lines
from skillcomply.traces.model import Trace
from skillcomply.traces.reader import NO_ENDING, Reader
from skillcomply.traces.skill_comply import SkillComply

_READERS: tuple[type[Reader], ...] = (ClaudeStream, CodexStream, GeminiStream, SkillComply)
_KNOWN_FORMATS = (
    "Give the output of `claude -p --output-format stream-json --verbose`, or skill-comply's "
    "JSON lines."
)


def read_trace(data: bytes, timed_out: bool = False) -> Trace:
    """`timed_out`: we stopped the agent, so the stream has no ending and may stop mid-line."""
    text = decode(data)
    if not text.strip():
        raise InputError(f"the trace is empty. {_KNOWN_FORMATS}")
    lines = read_lines(text[: text.rfind("\n") + 1] if timed_out else text)
    reader = next((each for each in _READERS if any(map(each.recognises, lines.records))), None)
    if reader is None:
        raise InputError(f"the trace's format is not recognised. {_KNOWN_FORMATS}")
    reading = reader()
    for record in lines.records:
        reading.take(record)
    trace = reading.finish()

    problem, cut_short, warnings = trace.problem, trace.cut_short, trace.warnings
    if timed_out and problem == NO_ENDING:
        problem, cut_short = None, "time"
    if lines.damaged and problem in (None, NO_ENDING):
        problem = f"the trace is incomplete: {_which(lines.damaged)} could not be read"
    if not trace.events and not problem:
        problem = "the trace holds no events"
    if lines.noise:
        warnings += (f"{_which(lines.noise)} held no JSON, so the trace may be incomplete",)
    return trace.model_copy(
        update={"problem": problem, "cut_short": cut_short, "warnings": warnings}
    )


def _which(numbers: list[int]) -> str:
    return f"{count(len(numbers), 'line')} (first: line {numbers[0]})"
