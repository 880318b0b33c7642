import io
import secrets
import subprocess
import tempfile
from contextlib import suppress

import pytest
from docker.errors import DockerException

from skillcomply.cli.common import cache_folder
from skillcomply.runs.cache import Cache
from skillcomply.sandbox import containers, image, owner
from skillcomply.sandbox.engine import connect
from skillcomply.sandbox.local import OWNER_FILE
from skillcomply.upkeep import engine_leftovers
from tests.support.project import Link, cli


@pytest.fixture
def dead(tmp_path, monkeypatch):
    """The mark of a runner that has ended. The temporary folder is the test's own."""
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with subprocess.Popen(["true"]) as process:
        return f"{owner.this_process().rpartition(' ')[0]} {process.pid}"


def removed(*flags):
    done = cli("clean", "--json", *flags)
    assert (done.code, done.json["failed"]) == (0, [])
    return sorted(each["name"].rpartition("/")[2] for each in done.json["removed"])


def test_only_our_files_go_and_what_was_paid_for_only_on_request(
    project, dead, tmp_path, monkeypatch
):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/none.sock")
    cache = cache_folder(project.root)
    Cache(cache).put(f"trials/{'a' * 12}/{'b' * 12}", True, bool)
    theirs = {
        f"../trial-live/{OWNER_FILE}": owner.this_process(),
        f"../trial-remote/{OWNER_FILE}": "elsewhere 1",
        "../trial-notes/plan.txt": "mine",
        f"../precious/{OWNER_FILE}": dead,
        "../precious/run.json": "{}",
        "../trial-link": Link("precious"),
        ".skillcomply/runs/link": Link("../../../precious"),
        ".skillcomply/runs/notes/plan.txt": "mine",
        ".skillcomply/exams/CLAUDE.md.yml": "steps: []",
        str(cache / "exams" / ("c" * 12)): "mine",
    }
    ours = {
        f"../trial-dead/{OWNER_FILE}": dead,
        "../trial-dead/workspace/link": Link("../../precious"),
        ".skillcomply/runs/old/run.json": "{}",
    }
    project.write(theirs | ours)
    assert removed("--all", "--dry-run") == sorted([cache.name, "old", "trial-dead"])
    assert removed() == ["trial-dead"]
    assert removed("--all") == sorted([cache.name, "old"])
    assert all((project.root / name).exists() for name in theirs)
    assert not any((project.root / name).exists() for name in [*ours, cache / "trials"])
    assert cli("clean", "--all").out == "Nothing to remove.\n"
    assert cli("clean", "--cache", "missing").code == 2


@pytest.fixture
def mark(monkeypatch):
    """Names and labels of the test's own, so that it cleans nothing else off the engine."""
    mark, api = f"skillcomply-test-{secrets.token_hex(4)}", connect()
    for module in (image, engine_leftovers):
        monkeypatch.setattr(module, "REPOSITORY", mark)
    monkeypatch.setattr(engine_leftovers, "SCAFFOLD_LABEL", f"{mark}.scaffold")
    monkeypatch.setattr(containers, "RUN_LABEL", f"{mark}.run")
    yield mark
    for each in api.containers(all=True, filters={"label": mark}):
        api.remove_container(each["Id"], force=True)
    for each in api.images(filters={"label": mark}):
        with suppress(DockerException):
            api.remove_image(each["Id"], force=True)


@pytest.mark.docker
def test_only_our_abandoned_containers_and_outdated_images_go(mark, dead):
    api = connect()

    def build(tag, labels=""):
        recipe = f"FROM scratch\nLABEL {mark}={secrets.token_hex(4)} {labels}"
        return list(api.build(fileobj=io.BytesIO(recipe.encode()), tag=tag, rm=True))

    def create(name, its_owner=None):
        labels = {f"{mark}.run": "1", containers.OWNER_LABEL: its_owner} if its_owner else {}
        api.create_container(f"{mark}:mine", ["true"], name=name, labels=labels)

    current, outdated = image.image_tag(), f"{mark}:codex-{'0' * 12}"
    for tag in (current, outdated, f"{mark}:mine", None):
        build(tag)
    build(None, f"{mark}.scaffold=yes")
    api.tag(outdated, f"{mark}-kept")
    left, live, remote, unlabelled = (f"skillcomply-{secrets.token_hex(8)}" for _ in range(4))
    owners = {left: dead, live: owner.this_process(), remote: "elsewhere 1", mark: dead}
    for name in (*owners, unlabelled):
        create(name, owners.get(name))

    stage, *named = removed()
    assert (len(stage), named) == (12, [left, outdated])
    assert removed("--images") == [current]
    assert len(api.containers(all=True, filters={"label": mark})) == 4
    assert len(api.images(filters={"label": mark})) == 3
