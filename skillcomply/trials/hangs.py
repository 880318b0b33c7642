"""Tells an agent that hung from one that was still at work when its time ran out."""

from skillcomply.sandbox.base import Output
from skillcomply.traces.model import Trace

_HANG_SECONDS = 60


def longest_silence(trial_seconds: float) -> float:
    return min(_HANG_SECONDS, trial_seconds / 3)


def has_hung(output: Output, trace: Trace, model_last_heard: float, trial_seconds: float) -> bool:
    """It had long been waiting for neither the model nor a call of its own."""
    silence = output.timed_out_at - max(output.last_printed, model_last_heard)
    is_in_call = any(event.kind == "tool" and event.output is None for event in trace.events)
    return output.timed_out and silence > longest_silence(trial_seconds) and not is_in_call
