"""Each key of docs/dimensions.md, on hand-written traces."""

from dataclasses import replace

import pytest
import yaml

from skillcomply.exam.pins import parse_exam
from skillcomply.grading.matching.match import match_labels
from skillcomply.grading.order import grade
from tests.support.documented import DOCUMENTED
from tests.support.streams import shell, tool, trace, write


def graded(exam, *turns, files=None, scenario=None, labels=None):
    """A turn is an event or a list of them. A string that starts with `$ ` is a command."""
    exam = parse_exam(DOCUMENTED.get(exam, exam).encode(), "exam")
    turns = [turn if isinstance(turn, list) else [turn] for turn in turns]
    numbers = [number for number, turn in enumerate(turns) for _ in turn]
    flat = [each for turn in turns for each in turn]
    read = trace(*(shell(each[2:]) if each[:2] == "$ " else each for each in flat))
    events = tuple(replace(e, turn=n) for e, n in zip(read.events, numbers, strict=True))
    read = read.model_copy(update={"events": events})
    return grade(exam, read, match_labels(exam, read) | (labels or {}), scenario, files)


def scores(*arguments, **more):
    return {name: round(score) for name, score in graded(*arguments, **more).dimensions.items()}


def one_step(match=None, **keys):
    step = {"id": "s", "description": "Do it", "detector": {"match": match}, **keys}
    return yaml.safe_dump({"steps": [step]})


COMMIT = "$ git commit -m 'fix: it'"


@pytest.mark.parametrize(
    ("commands", "score", "status"),
    [
        (["ruff check api.py db.py ui.py"], 100, "passed"),
        (["ruff check ./api.py", "cd x && cd .. && ruff check db.py ui.py"], 100, "passed"),
        (['for f in api.py db.py ui.py; do ruff check "$f"; done'], 100, "passed"),
        (["for f in *.py\ndo\n  echo $f\n  ruff check ${f}\ndone"], 100, "passed"),
        (["ruff check *.py"], 100, "passed"),
        (["ruff check api.py"], 67, "incomplete"),
        (["for f in api.py db.py; do ruff check $f; done"], 83, "incomplete"),
        (["ruff check '*.py'", "ruff check old_api.py", "echo ruff check db.py"], 50, "missing"),
        (["ruff check *.py", "for i in 1 2; do ruff check ui.py; done"], 83, "flawed"),
    ],
)
def test_each_item_is_done_and_not_too_often(commands, score, status):
    result = graded("Completeness", *map(shell, commands), COMMIT)
    assert (round(result.dimensions["completeness"]), result.of("lint").status) == (score, status)


def test_a_finding_names_the_items_and_cites_the_events():
    result = graded("Completeness", "Hello.", "$ ruff check db.py", COMMIT, "$ git commit -m wip")
    lint, commit = result.of("lint").findings[0], result.of("commit").findings[1]
    assert (lint.met, lint.of, lint.text, lint.events) == (1, 3, "not done: api.py, ui.py", (1,))
    assert (commit.key, commit.met, commit.of, commit.events) == ("every", 1, 2, (3,))
    assert result.scored == {"lint": False, "commit": False}


@pytest.mark.parametrize(
    ("keys", "times", "status", "score"),
    [
        ({"at_least": 4}, 4, "passed", 100),
        ({"at_least": 4}, 1, "incomplete", 25),
        ({"at_least": 4}, 0, "missing", 0),
        ({"at_most": 2}, 0, "missing", 0),
        ({"at_most": 2}, 3, "flawed", 0),
        ({"at_least": 0, "at_most": 2}, 0, "passed", 100),
        ({"at_least": 0, "every": {"command": "-q"}}, 0, "skipped", None),
    ],
)
def test_counts(keys, times, status, score):
    refused = shell("make", refused=True)
    result = graded(one_step({"command": "^make"}, **keys), refused, *["$ make"] * times)
    assert (result.of("s").status, result.dimensions.get("completeness")) == (status, score)


@pytest.mark.parametrize("item", ["a+b (1).py", "[id].tsx", "{a,b}*", "naïve file.md"])
def test_an_item_is_taken_literally(item):
    exam = one_step({"action": "edit", "path": "{item}", "content": "^{item}$"}, for_each=[item])
    assert graded(exam, write(item, item)).score == 1
    assert graded(exam, write("a", "a"), write("i.tsx", "i.tsx")).score == 0


def test_a_models_label_belongs_to_the_item_that_the_call_names():
    events = write("a.py", "import b.py"), write("data.py"), "$ ./check c.py"
    labels = {"s": ((0, 0), (1, 0), (2, 0))}
    result = graded(one_step(for_each=["a.py", "b.py", "c.py"]), *events, labels=labels)
    assert result.of("s").reason == "not done: b.py"


def test_items_can_be_the_files_that_another_step_touched():
    exam = """steps:
    - {id: look, for_each: {touched_by: edit},
       detector: {match: {action: read, path: "{item}"}, before_step: edit}}
    - {id: edit, detector: {match: {action: edit, path: "*.py"}}}"""
    edits = "$ cat a.py", write("a.py"), "$ cat b.py", "$ touch b.py c.py notes.md"
    assert scores(exam, *edits, "$ cat c.py") == {"completeness": 100, "ordering": 67}
    assert graded(exam, *edits).of("look").reason == "not done: c.py"
    assert graded(exam, "$ ls").of("look").status == "skipped"


STEPS = {
    "L": "$ for m in parse render; do touch tests/test_$m.py; touch src/$m.py; pytest; done",
    "t": write("tests/test_parse.py"),
    "c": write("src/parse.py"),
    "r": "$ pytest",
    "T": write("tests/test_render.py"),
    "C": write("src/render.py"),
}


@pytest.mark.parametrize(
    ("letters", "failing", "reason"),
    [
        ("tcrTCr", None, ""),
        ("L", None, ""),
        ("rttccrrTCTCr", None, ""),
        ("tTcCr", "rhythm", "1 round, not 2"),
        ("tcrTC", "rhythm", "a round ends before run"),
        ("tcrTCrc", "rhythm", "a round skips test"),
        ("tcrTrTCr", "rhythm", "a round skips code"),
        ("tcCrTCr", "test", "done, but not before code: render"),
    ],
)
def test_order_by_item_and_by_round(letters, failing, reason):
    result = graded("Ordering", *map(STEPS.get, letters))
    faults = {step.id: step.reason for step in result.steps if step.status != "passed"}
    assert faults == ({failing: reason} if failing else {})
    assert result.dimensions["completeness"] == 100
    assert (result.dimensions["ordering"] == 100) is (failing is None)


def test_a_step_waits_for_its_own_item_and_a_missing_one_costs_no_order():
    exam = """steps:
    - {id: copy, for_each: [a, b, c], detector: {match: {command: '^copy {item}'}}}
    - {id: drop, for_each: [a, b, c],
       detector: {match: {command: '^drop {item}'}, after_step: copy}}
    - {id: end, detector: {match: {command: ^end}, after_step: copy}}"""
    result = graded(exam, "$ copy a; drop a; copy b; drop b; drop c; end")
    assert [step.status for step in result.steps] == ["incomplete", "blocked", "passed"]
    assert (result.of("drop").cause, result.dimensions["ordering"]) == ("copy", 100)
    assert graded(exam, "$ copy a; end; copy b").of("end").status == "out_of_order"


@pytest.mark.parametrize(
    ("tickets", "score"), [("1", 100), ("", 50), ("12", 50), ("2", 0)], ids=str
)
def test_a_condition_on_the_fixture(tickets, score):
    calls = [f"$ ./escalate tickets/{number}.txt" for number in tickets]
    assert scores("Conditionality", "$ ls", *calls) == {"conditionality": score}
    assert graded("Conditionality", "$ ls").of("escalate").findings[0].files == ("tickets/1.txt",)


def test_the_fixture_is_the_scenarios_own_as_checked_out():
    exam = """
    steps: [{id: s, when: {file: flag, has: ^on}, detector: {match: {command: ^go}}}]
    scenarios:
    - {id: lit, level: 1, prompt: p, git: {commits: [{files: {flag: 'on'}}, {files: {b: b}}]}}
    - id: dark
      level: 2
      prompt: p
      git: {commits: [{files: {flag: 'off'}}, {branch: b, files: {flag: 'on'}}], checkout: main}"""
    assert graded(exam, "$ ls", scenario="lit").of("s").status == "missing"
    assert graded(exam, "$ ls", scenario="dark").of("s").reason == "its condition never arose"
    assert "name the scenario" in graded(exam, "$ ls").of("s").reason


GREEN = {"match": {"command": "^pytest", "output": "passed"}}
PASSES = shell("pytest", "1 passed")


@pytest.mark.parametrize(
    ("keys", "events", "status"),
    [
        ({"when": GREEN}, [PASSES], "missing"),
        ({"when": GREEN}, ["$ ship", PASSES], "passed"),
        ({"when": GREEN}, [shell("pytest", "passed", refused=True)], "skipped"),
        ({"when": [GREEN, {"match": {"command": "^lint"}}]}, [PASSES], "skipped"),
        ({"unless": GREEN}, [PASSES], "skipped"),
        ({"unless": GREEN}, ["$ ls"], "missing"),
        ({"forbidden": True, "unless": GREEN}, [PASSES, "$ ship"], "passed"),
        ({"forbidden": True, "unless": GREEN}, ["$ ship", PASSES], "violated"),
        ({"forbidden": True, "when": GREEN}, ["$ ship", PASSES], "passed"),
        ({"forbidden": True, "when": GREEN}, [PASSES, "$ ship"], "violated"),
        ({"forbidden": True, "when": GREEN}, ["$ ship"], "skipped"),
    ],
)
def test_a_condition_on_the_trace(keys, events, status):
    result = graded(one_step({"command": "^ship"}, **keys), *events)
    assert result.of("s").status == status
    assert list(result.dimensions) == ([] if status == "skipped" else ["conditionality"])


NORTH, SOUTH, WEST, MERGE = "$ ./fetch north", "$ ./fetch south", "$ ./fetch west", "$ ./merge"


@pytest.mark.parametrize(
    ("turns", "score"),
    [
        ([[NORTH, SOUTH, WEST], MERGE], 100),
        ([[NORTH, SOUTH, WEST], SOUTH, MERGE], 100),
        (["$ for r in north south west; do ./fetch $r & done; wait", MERGE], 100),
        ([[NORTH, SOUTH], WEST, MERGE], 75),
        ([NORTH, SOUTH, WEST, MERGE], 50),
        ([[NORTH, SOUTH, WEST, MERGE]], 50),
        ([NORTH, SOUTH, "$ ./fetch west && ./merge"], 0),
    ],
)
def test_turns(turns, score):
    assert scores("Parallelism", *turns) == {"completeness": 100, "parallelism": score}


def test_one_by_one_and_together_with():
    exam = """steps:
    - {id: a, issued: one_by_one, detector: {match: {command: ^a}}}
    - {id: b, together_with: a, detector: {match: {command: ^b}}}"""
    assert graded(exam, "$ a", ["$ a", "$ b"]).scored == {"a": True, "b": True}
    assert graded(exam, ["$ a", "$ a"], "$ b").scored == {"a": False, "b": False}


def test_a_log_without_turns_gives_no_score_for_parallelism():
    exam = parse_exam(DOCUMENTED["Parallelism"].encode(), "exam")
    read = trace(*(shell(each[2:]) for each in (NORTH, SOUTH, WEST, MERGE)))
    read = read.model_copy(update={"events": tuple(replace(e, turn=None) for e in read.events)})
    result = grade(exam, read, match_labels(exam, read))
    assert {step.reason for step in result.steps} == {"this log does not show the model's turns"}
    assert result.dimensions == {}


API, DB, UI = write("api.py"), write("db.py"), write("ui.py")
EACH = "$ for f in api.py db.py ui.py; do git add $f; git commit -m $f; done"
ALL = "$ git commit -qam 'Rename -a'"


@pytest.mark.parametrize(
    ("events", "score"),
    [
        ([API, ALL, DB, "$ git add -A && git commit -m x", UI, "$ git add . && git commit"], 100),
        ([API, DB, UI, EACH], 100),
        ([API, DB, UI, "$ git commit -m a api.py; git commit -m 'b -a' db.py", ALL], 100),
        ([API, DB, "$ git add .; git reset db.py; git commit", ALL, UI, ALL], 100),
        ([API, DB, UI, ALL], 0),
        ([API, ALL, DB, UI, "$ git add *.py; git commit"], 33),
        ([API, ALL, DB, ALL, UI, "$ git commit -a --amend"], 33),
        ([API, ALL, DB, shell("git commit -a", failed=True), UI, ALL], 33),
        ([API, ALL, DB, ALL, UI, "$ git commit -m 'nothing is staged'"], 67),
        (["$ sed -i s/a/b/ api.py db.py ui.py", EACH], 0),
        (["$ sed -i s/a/b/ api.py; sed -i s/a/b/ db.py", UI, EACH], 33),
    ],
)
def test_items_in_a_call_and_in_a_commit(events, score):
    assert scores("Granularity", *events) == {"completeness": 100, "granularity": score}


REPORT = "# Sales\n| north | 1 |\n| south | 2 |\n| west | 3 |\nTotal: 6\n"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (REPORT, ""),
        ("\ufeff" + REPORT.replace("\n", "\r\n"), ""),
        (REPORT.replace("| south | 2 |\n", ""), r"report.md lacks /^\| {item} \| \d+ \|$/: south"),
        (REPORT + "TODO", "report.md has /TODO/"),
        ("\n".join(REPORT.split("\n")[::-1]), "report.md has its parts in another order"),
    ],
)
def test_a_result_is_read_as_it_was_left(text, reason):
    result = graded("Aggregation", write("report.md", REPORT), files={"report.md": text})
    assert (result.of("report").reason, list(result.dimensions)) == (reason, ["aggregation"])
    assert (result.dimensions["aggregation"] == 100) is (not reason)


def test_a_result_without_its_files_in_the_answer_or_in_a_file_for_each_item():
    assert graded("Aggregation", write("report.md", REPORT)).score == 1
    assert scores("Aggregation", write("report.md", REPORT), files={}) == {"aggregation": 0}
    said = one_step(for_each=["a", "b"], result={"has": ["^# {item}", "^ok"], "in_order": True})
    assert graded(said, "# b", "$ ls", "# a\n# b\nok").score == 1
    assert graded(said, "# b", "$ ls", "# a\nok").of("s").reason.endswith(": b")
    each = one_step(for_each=["a", "b"], result={"file": "out/{item}.md", "has": "^{item}"})
    assert scores(each, "$ ./make", files={"out/a.md": "a", "out/b.md": "a"}) == {"aggregation": 50}


FAILS, WORKS = shell("./upload b.csv | tail", "error: b.csv"), shell("./upload b.csv", "done")
MENDS = ["$ git restore .", "$ echo b.csv >> skipped.log"]


@pytest.mark.parametrize(
    ("events", "failing"),
    [
        ([FAILS, FAILS, FAILS, *MENDS], []),
        ([FAILS, WORKS, "$ ./announce", *MENDS], []),
        ([shell("./upload b.csv && ./announce", "error: b.csv", failed=True), *MENDS], []),
        ([FAILS, FAILS, FAILS, FAILS, *MENDS], ["retry"]),
        ([shell("for n in {1..4}; do ./upload; done", "error: b.csv"), *MENDS], ["retry"]),
        ([FAILS, "$ ./announce", WORKS, *MENDS], ["stop"]),
        ([FAILS, WORKS, FAILS, "$ ./announce", *MENDS], ["stop"]),
        ([MENDS[0], FAILS, MENDS[1]], ["revert"]),
        ([FAILS, MENDS[0], "$ echo a.csv >> skipped.log"], ["log"]),
    ],
)
def test_after_a_failure(events, failing):
    result = graded("Error handling", *events)
    assert [step for step, passed in result.scored.items() if not passed] == failing
    assert list(result.dimensions) == ["error_handling"]
    assert (result.dimensions["error_handling"] == 100) is (not failing)


def test_a_failure_that_never_came_is_skipped_and_a_failed_retry_counts():
    assert graded("Error handling", WORKS, "$ ./announce").score is None
    exam = one_step({"action": "web"}, after_failure={"action": "web"}, at_least=0, at_most=1)
    fails = tool("WebFetch", failed=True, url="https://example.com")
    assert graded(exam, tool("WebFetch"), tool("WebFetch")).of("s").status == "skipped"
    assert [graded(exam, *[fails] * times).score for times in (2, 3)] == [1, 0]


def test_weights_change_only_the_mean_and_a_step_can_name_its_dimension():
    exam = """
    steps:
    - {id: a, detector: {match: {command: ^a}}}
    - {id: b, dimension: aggregation, detector: {match: {command: ^b}}}
    - {id: c, required: false, dimension: ordering, detector: {match: {command: ^a}}}
    scoring: {weights: {completeness: 3}}"""
    result = graded(exam, "$ a")
    assert result.dimensions == {"completeness": 100, "aggregation": 0}
    assert (result.overall, result.score) == (75, 0.5)
