import json

import pytest

from skillcomply.errors import MeasurementError
from skillcomply.grading.judge import content_labels, content_question, files_in, judge_content
from skillcomply.grading.order import grade
from tests.support.model import ScriptedModel
from tests.support.samples import exam, step
from tests.support.streams import shell, trace, write

EXAM = exam(
    step("finds", description="Reports the leak", judge="answer"),
    step("jargon", forbidden=True, description="Uses jargon", judge={"file": "**/*.md"}),
)
TRACE = trace("An aside.", write("a.md", "draft"), shell("ls"), "There is a\nleak in a.py.")
FILES = {"a.md": "We leverage synergy.", "a.py": "secret"}


def verdicts(finds, jargon):
    return {id: {"holds": bool(q), "quote": q} for id, q in (("finds", finds), ("jargon", jargon))}


def judged(model):
    quotes = judge_content(model, content_question(EXAM, TRACE, FILES))
    return [
        (s.status, s.evidence)
        for s in grade(EXAM, TRACE, content_labels(EXAM, TRACE, quotes)).steps
    ]


def test_a_claim_that_holds_labels_the_answer_or_the_files_last_edit():
    assert judged(ScriptedModel(verdicts("a leak in", "synergy"))) == [
        ("passed", (3,)),
        ("violated", (1,)),
    ]
    assert judged(ScriptedModel(verdicts("", ""))) == [("missing", ()), ("passed", ())]


def test_the_judge_sees_the_claims_and_their_documents_and_nothing_else():
    model = ScriptedModel(verdicts("", ""))
    judged(model)
    material = json.loads(model.turns[0])
    assert list(material["documents"].values()) == ["There is a\nleak in a.py.", FILES["a.md"]]
    assert "forbidden" not in model.turns[0]


@pytest.mark.parametrize(
    "answer",
    [verdicts("an invention", ""), verdicts("synergy", ""), verdicts(" ", ""), {}, {"finds": True}],
)
def test_a_claim_without_a_true_quotation_is_no_measurement(answer):
    with pytest.raises(MeasurementError, match="true quotation"):
        judged(ScriptedModel(answer))


def test_with_nothing_written_nothing_is_asked():
    assert content_question(EXAM, trace("An aside.", shell("ls")), {}) is None


def test_a_bare_trace_gives_its_files_as_far_as_it_spells_them_out():
    calls = trace(write("a.md", "old"), write("a.md", "new"), shell("echo more >> a.md"))
    assert files_in(calls) == {"a.md": "new\nmore"}
