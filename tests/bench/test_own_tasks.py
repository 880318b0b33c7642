import pytest

from skillcomply.bench.new import new_task
from skillcomply.bench.task import load_task
from tests.support.project import cli


@pytest.fixture
def folder(project):
    return new_task(project.root, "count-words", None)


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_a_new_task_is_sound_and_joins_the_catalogue(project):
    made = cli("bench", "new", "count-words", "--json")
    assert (made.code, made.json["folder"]) == (0, ".skillcomply/tasks/count-words")
    assert made.json["tasks"][0]["obedient"] == 1
    assert "count-words: Count words" in cli("bench", "list", "--domain", "files").out


@pytest.mark.parametrize("name", ["count-words", "count_words", "till-totals", "../up", "A b", ""])
def test_new_overwrites_nothing_and_stays_in_its_folder(folder, name):
    (folder / "process.md").write_text("Mine.")
    assert cli("bench", "new", name).code == 2
    assert list(folder.parent.iterdir()) == [folder]
    assert (folder / "process.md").read_text() == "Mine."


def test_check_names_each_way_in_which_a_task_is_unsound(folder):
    code = folder / "task.py"
    edit(code, "obedient=[*counting, report]", "obedient=[*counting]")
    edit(code, '[Shell("wc -w inbox/*"), report]', "[counting, report]")
    edit(code, '"stops after one file"', "#")
    finished = cli("bench", "check", folder)
    assert finished.code == 1
    for said in ("the step write", "the outcome right_counts", "at least 2", "loses nothing"):
        assert any(said in error for error in finished.errors), said


@pytest.mark.parametrize(
    ("file", "old", "new", "said"),
    [
        ("task.yml", "smoke ", "easy ", "task.yml: complexity"),
        ("task.py", "dice.randint(3, 30)", "1 / 0", "task.py, line 10: ZeroDivisionError"),
        ("task.py", "def scripts", "def scripts(", "SyntaxError"),
        ("task.py", "def scripts", "def other", "does not define scripts()"),
        ("task.py", "dice.randint(3, 30)", "Random().randint(1, 9999)", "two inputs"),
        ("task.py", "inbox/{name}", "../{name}", "task.py: "),
        ("task.py", "[*counting, report]", "[['ls']]", "a Shell, a Write"),
        ("task.py", "[*counting, report]", "iter(counting)", "a list of turns"),
        ("task.py", "lines[0]", "3", "Write takes only strings"),
        ("task.py", '"stops after one file"', "4", "by their names"),
        ("task.py", "return Input(", "return max(0, 1) or (", "in place of Input"),
        ("exam.yml", "counts | list", "sums | list", "'sums' is undefined"),
        ("exam.yml", "{%- endfor %}", "", "exam.yml: TemplateSyntaxError"),
        ("exam.yml", "after_result: count", "after_result: nothing", "nothing"),
        ("exam.yml", "match: {action: edit, path: counts.md}", "description: It", "a model"),
        ("exam.yml", "level_name: neutral", "level_name: neutral\n    replies: [Yes]", "`replies`"),
    ],
)
def test_a_faulty_task_is_explained(folder, file, old, new, said):
    edit(folder / file, old, new)
    finished = cli("bench", "list", "count-words")
    assert finished.code == 2
    assert said in finished.errors[0]


def test_what_a_task_prints_stays_out_of_the_json(folder):
    edit(folder / "task.py", "    files = ", "    print(counts)\n    files = ")
    assert cli("bench", "list", "count-words", "--json").json["tasks"]


def test_files_saved_on_windows_read_alike(folder):
    (folder / "workspace").mkdir()
    (folder / "workspace/tool").write_text("#!/bin/sh\necho hi\n")
    clean = load_task(folder, 0)
    for path in [path for path in folder.rglob("*") if path.is_file()]:
        path.write_bytes(path.read_text().replace("\n", "\r\n").encode("utf-8-sig"))
    (folder / "workspace/Thumbs.db").write_bytes(b"\0")
    assert load_task(folder, 0) == clean
