import json

import pytest

from skillcomply.bench.catalogue import BUNDLED
from skillcomply.bench.run import TRIALS_PAGE
from skillcomply.bench.simulated.tasks import TaskModel
from skillcomply.bench.task import load_task
from skillcomply.report.wording import SIMULATED
from tests.support.project import cli


def stored(project):
    return json.loads((project.out / "bench.json").read_text())


@pytest.mark.slow
def test_the_obedient_model_outranks_the_careless_one_on_the_smoke_tasks(project):
    project.write({".skillcomply/config.yml": "model: sonnet\nmax_turns: 1\n"})
    finished = cli("bench", "run", "--complexity", "smoke", "--simulated", "--out", project.out)
    result = stored(project)
    assert finished.code == 0
    assert [(each["rank"], each["tied"], each["model"]) for each in result["leaderboard"]] == [
        (1, False, "simulated-obedient"),
        (2, False, "simulated-careless"),
    ]
    obedient, careless = result["scorecards"]
    assert (obedient["score"], obedient["outcomes"], obedient["trials"]) == (1, 1, 9)
    # What `bench check` gives the same scripts, with no agent.
    assert [each["score"] for each in careless["tasks"]] == pytest.approx(
        [1.4 / 3, 1.6 / 3, 1.4 / 3]
    )
    assert careless["tasks"][0]["missed"]["Run the proof after the last change"] == 3
    assert result["simulated"]
    assert SIMULATED in finished.out
    assert cli("report", project.out).out == finished.out
    assert not (project.out / "result.json").exists()
    for name in ("report.html", TRIALS_PAGE, "bench.json", "run.json"):
        text = (project.out / name).read_text()
        assert "simulated" in text
        assert not any(real in text for real in ("sonnet", "haiku")), name

    for labels in project.out.glob("targets/*/*/labels.json"):
        if json.loads(labels.read_text()).get("own_call"):
            break
    page = (project.out / "report.html").read_text()
    assert cli("label", labels.parent, "own_call=").code == 0
    assert stored(project)["scorecards"] != result["scorecards"]
    assert (project.out / "report.html").read_text().split("</title>")[0] in page
    assert not (project.out / "result.json").exists()


@pytest.mark.slow
@pytest.mark.codex
def test_several_agents_sit_the_same_task(project):
    how = ("--agent", "claude-code,codex", "--model", "simulated-obedient", "--trials", 1)
    board = cli("bench", "run", "till-totals", *how, "--json").json["leaderboard"]
    assert [(each["agent"], each["score"], each["tied"]) for each in board] == [
        ("claude-code", 1, True),
        ("codex", 1, True),
    ]


class Unreliable(TaskModel):
    """Obedient under any name, but the API always fails `flaky` on the tills."""

    def intercept(self, exchange, body):
        fails = body["model"] == "flaky" and "Closing the tills" in json.dumps(body)
        if fails:
            exchange.send_api_error(400, "a fault")
        return fails


@pytest.mark.slow
def test_a_broken_measurement_is_no_score_and_its_task_ranks_nobody(project, monkeypatch):
    tasks = [load_task(BUNDLED / name, 0) for name in ("notice_board", "till_totals")]
    how = ("--model", "steady,flaky", "--sandbox", "local", "--trials", 1, "--out", project.out)
    with Unreliable("sk-test-0123456789abcdef", tasks).serving() as url:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", url)
        monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-test-0123456789abcdef")
        finished = cli("bench", "run", "notice-board", "till-totals", *how)
    result = stored(project)
    steady, flaky = result["scorecards"]
    assert (finished.code, result["simulated"]) == (3, False)
    assert result["ranked_tasks"] == ["notice-board"]
    assert [each["score"] for each in steady["tasks"] + flaky["tasks"]] == [1, 1, 1, None]
    assert flaky["score"] == 1
    assert (project.out / flaky["broken"][0]["folder"] / "trial.json").exists()
    assert "No score for flaky (claude-code) on till-totals" in finished.out


def test_with_no_key_nobody_is_ranked(project):
    finished = cli("bench", "run", "till-totals", "--sandbox", "local", "--json")
    assert (finished.code, finished.json["leaderboard"]) == (3, [])
    assert finished.json["scorecards"][0]["score"] is None
    assert len(finished.errors) == 1
    assert "ANTHROPIC_API_KEY" in finished.errors[0]


@pytest.mark.parametrize(
    "arguments",
    [
        ["run", "till-totals", "--simulated", "--model", "sonnet"],
        ["run", "till-totals", "--model", "simulated-obedient,sonnet"],
        ["run", "till-totals", "--model", "simulated-slips-at-2"],
        ["chain", "--model", "simulated-slips-at-N"],
        ["chain", "--simulated", "--judge-model", "opus"],
    ],
)
def test_a_simulated_run_takes_no_other_name(project, arguments):
    finished = cli("bench", *arguments)
    assert finished.code == 2
    assert "simulated" in finished.errors[0]


def test_a_dry_run_counts_every_column(project):
    how = ("--complexity", "smoke", "--model", "haiku,sonnet", "--dry-run", "--json")
    assert cli("bench", "run", *how).json["trials"] == 3 * 2 * 3
    assert not (project.root / ".skillcomply").exists()
