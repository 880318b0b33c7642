import json

import pytest
import yaml
from jsonschema import Draft202012Validator

from skillcomply.config import Settings
from skillcomply.exam.pins import parse_exam
from skillcomply.schemas.catalogue import NAMES, file_name, schema_text
from tests.support.documented import DOCUMENTED
from tests.support.project import cli
from tests.support.samples import ROOT, SHARED, needs_shared

_STEP = "steps: [{id: a, description: d}]\n"
SHORT_FORMS = """
id: 7
version: 1.0
name:
steps:
  - {id: a, description: no, detector: {judge: answer, after_step: b, match: }}
  - {id: b, detector: {match: [{action: edit, not: {path: x}}]}, when: [{step: a}]}
scenarios:
  - {id: s, level: 1, prompt: Go, files: {empty: }, replies: yes, setup_commands: []}
"""


def errors(name, document):
    schema = json.loads((ROOT / "schemas" / file_name(name)).read_text())
    document = yaml.safe_load(document) if isinstance(document, str) else document
    return [error.message for error in Draft202012Validator(schema).iter_errors(document)]


@pytest.mark.parametrize("name", NAMES)
def test_the_committed_schemas_are_current(name):
    committed = (ROOT / "schemas" / file_name(name)).read_text()
    assert committed == schema_text(name), "run: skillcomply schema --out schemas"
    Draft202012Validator.check_schema(json.loads(committed))


def test_every_exam_that_we_read_fits():
    pins = [path.read_text() for path in (ROOT / "examples/.skillcomply/exams").rglob("*.yml")]
    documented = [text if "steps:" in text else _STEP + text for text in DOCUMENTED.values()]
    assert pins
    for text in (SHORT_FORMS, *pins, *documented):
        parse_exam(text.encode(), "exam")
        assert errors("exam", text) == []


@needs_shared
def test_skill_complys_spec_files_fit():
    specs = list((SHARED / "skill-comply").glob("*.yaml"))
    assert [errors("exam", path.read_text()) for path in specs] == [[], []]


@pytest.mark.parametrize(
    "text",
    [
        "id: a",
        "steps: [{id: a, description: d, detector: {after_stpe: b}}]",
        "steps: [{id: a, detector: {match: {action: write}}}]",
        "steps: [{id: a, description: d, for_each: '*.py'}]",
        "steps: [{id: a, description: d, at_most: 0}]",
        _STEP + "scenarios: [{id: s, prompt: Go}]",
        _STEP + "scoring: {weights: {speed: 1}}",
    ],
)
def test_a_mistaken_exam_does_not(text):
    assert errors("exam", text)


def test_settings():
    text = (
        "{agent: claude-code, model: [haiku, sonnet], exclude: a/**, budget: {dollars: 2}, jobs: }"
    )
    Settings.model_validate(yaml.safe_load(text))
    assert errors("settings", text) == errors("settings", "# nothing is set") == []
    assert errors("settings", "floor: 2")
    assert errors("settings", "trails: 3")


def test_an_older_result_fits_and_so_will_a_newer_one():
    result = json.loads((ROOT / "tests/data/run-format-1/result.json").read_text())
    assert errors("result", result | {"added_later": 1}) == []
    assert errors("result", result | {"verdict": "fine"})


def test_the_command_prints_one_or_writes_all(tmp_path):
    assert cli("schema", "exam").json == json.loads(schema_text("exam"))
    assert len(cli("schema", "--out", tmp_path / "s", "--json").json["written"]) == len(NAMES)
    assert (tmp_path / "s/result.schema.json").read_text() == schema_text("result")
    (tmp_path / "file").touch()
    for arguments in (["exams"], [], ["--out", tmp_path / "file"]):
        assert cli("schema", *arguments).code == 2
