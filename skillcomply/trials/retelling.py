"""The trace of an agent whose stdout leaves too much out, made from the gateway's record."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from skillcomply.agents.base import Narrator, Story
from skillcomply.agents.dialogue import ASIDE, MAIN, Turn
from skillcomply.exam.model import Scenario
from skillcomply.gateway.record import Record
from skillcomply.traces.calls import Call, Words
from skillcomply.traces.model import Trace
from skillcomply.traces.packing import pack
from skillcomply.traces.transcript import write_transcript

_OPENING_CHARACTERS = 40


def retell(
    narrator: Narrator, record: Record, printed: Trace, logs: str, scenario: Scenario
) -> str:
    """`printed` is the agent's stdout, and `logs` starts with a line that names the workspace."""
    dialogue = record.dialogue
    workspace, _, logs = logs.partition("\n")
    story = narrator.tell(dialogue, logs, printed)
    start = {
        "agent": printed.agent,
        "workspace": workspace,
        "session": printed.session,
        "timestamp": datetime.now(UTC).isoformat(),
        "prompt": scenario.prompt,
        **narrator.offer(dialogue.briefing)._asdict(),
    }
    end = {"out_of_turns": True} if record.out_of_turns else {"problem": printed.problem}
    items = _items(dialogue.turns, story, scenario.replies)
    return write_transcript(start, items, None if printed.cut_short == "time" else end)


def _items(turns: list[Turn], story: Story, replies: Sequence[str]) -> Iterator[Call | Words]:
    unsaid, has_stopped, number = list(replies), False, 0
    for turn in turns:
        is_main = turn.conversation == MAIN
        if is_main and has_stopped and unsaid and _holds(turn.heard, unsaid[0]):
            has_stopped = False
            yield Words(pack(unsaid.pop(0)), "user")
        # A reply that broke off is asked for again, but Codex has by then run the calls in it.
        has_run = any(call.result is not None for call in turn.calls)
        if turn.conversation == ASIDE or (turn.failure and not has_run):
            continue
        for item in turn.items:
            for told in [Words(pack(item))] if isinstance(item, str) else story[item]:
                told.turn, told.by_subagent = number, not is_main
                yield told
        number += 1
        has_stopped = not turn.calls if is_main else has_stopped


def _holds(heard: str, reply: str) -> bool:
    """Gemini CLI rewrites what follows an @."""
    opening = "".join(reply.partition("@")[0].split())[:_OPENING_CHARACTERS]
    return bool(heard) and opening in "".join(heard.split())
