import json

from skillcomply.exam.pins import parse_exam
from skillcomply.grading.matching.match import match_labels
from skillcomply.grading.order import grade
from tests.support.project import cli
from tests.support.samples import SKILL_PATH, pin, pin_of, skill
from tests.support.streams import shell, tool, trace, write

EVALS = {
    "skill_name": "tdd",
    "evals": [
        {
            "id": 1,
            "prompt": "Sum the totals in sales.csv.",
            "files": ["evals/files/sales.csv"],
            "expectations": ["The answer is 12", "It ran the script"],
        },
        {"id": 2, "prompt": "Say hello.", "expected_output": "A greeting"},
        {"id": 3, "prompt": "Read it.", "files": ["evals/absent.pdf"], "expectations": ["x"]},
    ],
}
CASE = """
schema_version: "1.1"
name: ship
execution: {prompt: Ship it with tdd.}
graders:
  - {type: tool_used, name: loads, tool: Skill, input_match: '"skill":"tdd"'}
  - {type: tool_used, name: stays, tool: Bash, input_match: git push, min: 0, max: 0}
  - {type: tool_used, name: once, tool: Bash, min: 1, max: 1}
  - {type: tool_order, name: order, before: {tool: Bash, input_match: pytest}, after: Write}
  - {type: file_exists, name: notes, path: "*.md"}
  - {type: regex, name: polite, pattern: THANKS, flags: i}
  - {type: regex, name: ahead, pattern: "(?=a)"}
  - {type: baseline, name: like}
"""


def imported(project, *flags):
    done = cli("plan", SKILL_PATH, "--evals", *flags, "--pin")
    assert done.code == 0, done.err
    return parse_exam((project.root / pin_of(SKILL_PATH)).read_bytes(), "pin"), done.err


def test_skill_creators_cases_join_the_pin_once_and_need_no_key(project):
    files = {
        "skills/tdd/evals/evals.json": json.dumps(EVALS),
        "skills/tdd/evals/files/sales.csv": "5,7",
    }
    project.commit({SKILL_PATH: skill("A."), pin_of(SKILL_PATH): pin(), **files})
    exam, said = imported(project)
    assert [each.id for each in exam.scenarios] == ["neutral", "eval-1", "eval-2"]
    assert exam.scenarios[1].copies == {"sales.csv": "skills/tdd/evals/files/sales.csv"}
    assert [step.scenarios for step in exam.steps] == [("neutral",)] * 2 + [("eval-1",)] * 2 + [
        ("eval-2",)
    ]
    assert "eval-3: there is no skills/tdd/evals/absent.pdf" in said
    assert imported(project)[0] == exam


def test_plugin_eval_cases_become_steps_that_grade_as_their_graders_would(project):
    cases = {
        "evals/ship/case.yaml": CASE,
        "evals/ask/prompt.md": "---\nmax_turns: 5\n---\nExplain tdd.\n",
        "evals/ask/graders/clear.md": "---\ntype: llm\n---\nIt names the three phases.\n",
        "evals/built/case.yaml": CASE.replace("ship", "built") + "context: {scaffold_script: a.sh}",
    }
    project.commit({".claude-plugin/plugin.json": "{}", SKILL_PATH: skill("A."), **cases})
    exam, said = imported(project)
    assert [(each.id, each.prompt) for each in exam.scenarios] == [
        ("ask", "Explain tdd."),
        ("ship", "Ship it with tdd."),
    ]
    assert (exam.steps[0].title, exam.steps[0].detector.judge.file) == (
        "It names the three phases.",
        None,
    )
    assert all(
        words in said for words in ("ship/ahead: ", "ship/like: ", "built: its scaffold_script")
    )

    assert [step.demands for step in exam.steps if step.demands] == [{"at_most": 1}]

    good = trace(tool("Skill", skill="tdd"), shell("pytest"), write("a.md"), "Thanks.")
    bad = trace(write("a.txt"), shell("git push"), shell("ls"), "Bye.")
    assert [grade(exam, each, match_labels(exam, each), "ship").score for each in (good, bad)] == [
        1,
        0,
    ]


def test_no_cases_or_a_broken_file_is_a_clear_error(project):
    project.commit({SKILL_PATH: skill("A."), "cases.json": "{"})
    assert "no eval cases" in cli("plan", SKILL_PATH, "--evals").errors[0]
    assert (
        "cases.json is not valid JSON" in cli("plan", SKILL_PATH, "--evals", "cases.json").errors[0]
    )
