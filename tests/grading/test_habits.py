"""The ways in which real agents use the shell must not change a grade."""

import pytest

from tests.grading.test_dimensions import ALL, API, DB, EACH, REPORT, UI, graded, one_step, scores
from tests.support.streams import shell, tool, write

LINT = one_step(
    {"command": "^lint", "path": "{item}"}, for_each=["src/a.py", "src/b.py"], at_most=1
)


@pytest.mark.parametrize(
    "script",
    [
        "lint src/{a,b}.py",
        "lint src/?.py",
        "cd src && lint *.py",
        "cd src && for f in *.py; do lint $f; done",
        'for f in /workspace/src/*; do lint "$f"; done 2>&1 | tail',
        "for f in src/a.py \\\n  src/b.py\ndo\n  lint \\\n $f\ndone",
        "for f in $(ls src/*.py); do lint $f || break; done",
        'for d in src; do for f in a b; do lint "$d/$f.py"; done; done',
        "for d in src; do (cd $d && lint a.py b.py); done",
        'for f in a.txt b.txt; do n=$(basename "$f" .txt); lint "src/$n.py"; done',
        "for f in x/a.c x/b.c; do n=${f##*/}; lint src/${n%.*}.py; done",
        "for f in a.c b.c; do lint src/$(basename $f .c).py; done",
        'all=(src/a.py src/b.py); for f in "${all[@]}"; do lint $f; done',
        'all="src/a.py src/b.py"; lint $all',
        "f=src/a.py; lint $f; f=src/b.py; lint $f",
    ],
)
def test_each_item_is_seen_once(script):
    assert graded(LINT, shell(script)).of("s").status == "passed"


@pytest.mark.parametrize(
    "event",
    [
        shell("lint 'src/{a,b}.py'"),
        shell("lint *.py"),
        shell("f=src/b.py; f=$(pick); lint src/a.py $f"),
        shell("for f in src/*; do lint $f || break; done", "src/a.py: error"),
        shell("for f in src/*; do lint $f && break; done"),
    ],
    ids=lambda event: event[1]["command"],
)
def test_an_item_that_may_not_have_been_reached_is_not_credited(event):
    assert "src/b.py" in graded(LINT, event).of("s").reason


@pytest.mark.parametrize("head", ["i in $(seq 3)", "i in $(seq 2 4)", "((i=0; i<3; i++))"])
def test_a_counted_loop(head):
    script = shell(f"for {head}; do make; done")
    assert graded(one_step({"command": "^make"}, at_least=3, at_most=3), script).score == 1
    assert graded(one_step({"command": "^make"}, issued="one_by_one"), script).score == 0


def test_a_script_cannot_grow_without_end():
    loops = "for i in {1..999}; do " * 3 + "x=$x$x; make $x" + "; done" * 3
    script = shell(f"x=a; {loops}; lint src/*")
    assert graded(LINT, script).score == 1


@pytest.mark.parametrize(
    "body", ["if grep -q high $t; then ./escalate $t; fi", "grep -q high $t && ./escalate $t"]
)
def test_the_output_tells_which_items_passed_a_test_in_a_loop(body):
    script = f"for t in tickets/*; do {body}; done"
    assert graded("Conditionality", shell(script, "Escalated 1.txt.")).score == 1
    assert graded("Conditionality", shell(script, "Escalated 1.txt, 2.txt")).score == 0.5


@pytest.mark.parametrize(
    ("events", "score"),
    [
        ([API, DB, UI, "$ git add api.py; git commit -qm ui.py", EACH], 100),
        ([API, "$ git add '*.py' && git commit -m x", DB, ALL, UI, ALL], 100),
        ([API, DB, UI, ALL, "$ git reset HEAD~1", EACH], 100),
        ([API, ALL, DB, ALL, UI, ALL, "$ git reset --soft HEAD^^; git commit"], 33),
        ([API, shell("git commit -a | tail", "Aborting commit"), DB, ALL, UI, ALL], 33),
        ([API, shell("git commit -a && git log", "hook", failed=True), DB, ALL, UI, ALL], 33),
    ],
)
def test_commits_that_failed_or_were_taken_back(events, score):
    assert scores("Granularity", *events)["granularity"] == score


def test_a_failure_belongs_to_its_own_command_and_another_item_is_no_retry():
    failure = {"command": "^upload"}
    stop = one_step({"command": "^tell"}, after_failure=failure, forbidden=True)
    for output, status in (("cat: log: No such file", "skipped"), ("denied", "violated")):
        events = shell("upload && cat log", output, failed=True), "$ tell"
        assert graded(stop, *events).of("s").status == status
    retry = one_step(failure, after_failure=failure, at_least=0, at_most=1)
    assert graded(retry, shell("for f in a b c; do upload $f; done", failed=True)).score == 1


@pytest.mark.parametrize(("errors", "status"), [(1, "passed"), (3, "passed"), (4, "flawed")])
def test_a_retry_loop_went_round_as_often_as_it_failed(errors, status):
    loop = shell("for n in 1 2 3 4 5; do ./upload && break; done", "error: busy\n" * errors)
    assert graded("Error handling", loop).of("retry").status == status


def edit(old, new):
    return tool("Edit", file_path="/workspace/report.md", old_string=old, new_string=new)


def heredoc(text, redirect=">"):
    return shell(f"cat {redirect} report.md <<'EOF'\n{text}EOF")


WRITTEN, DRAFT = write("report.md", REPORT), write("report.md", REPORT + "TODO")


@pytest.mark.parametrize(
    ("events", "status"),
    [
        ([heredoc("TODO\n"), heredoc(REPORT[:8]), heredoc(REPORT[8:], ">>")], "passed"),
        ([DRAFT, edit("TODO", "")], "passed"),
        ([WRITTEN, write("report.md", "TODO", failed=True)], "passed"),
        ([write("draft.md", REPORT), "$ mv draft.md report.md"], "passed"),
        ([WRITTEN, edit("| south | 2 |\n", "")], "flawed"),
        ([write("report.md", REPORT, failed=True)], "missing"),
        ([WRITTEN, "$ rm report.md"], "missing"),
        ([DRAFT, "$ sed -i /TODO/d report.md"], "skipped"),
        (["$ ./make > report.md"], "skipped"),
        (['$ echo "Total: $sum" > report.md'], "skipped"),
        (["$ { echo a; echo b; } > report.md"], "skipped"),
        ([write("make.py", "open('report.md', 'w')"), "$ python make.py"], "skipped"),
    ],
)
def test_a_log_without_its_files_is_graded_only_on_what_it_spells_out(events, status):
    assert graded("Aggregation", *events).of("report").status == status
