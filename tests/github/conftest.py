import pytest

from skillcomply.github import api
from skillcomply.sandbox import SANDBOXES
from tests.rig.github import FakeGitHub
from tests.support.action import Action


@pytest.fixture
def hub(project, request):
    """Pull request 1 is from `branch` to main, and alice may write."""
    with FakeGitHub(project.root, api_prefix=getattr(request, "param", "")) as hub:
        hub.open_pull(1)
        hub.permissions["alice"] = "write"
        yield hub


@pytest.fixture
def action(hub, model, tmp_path, monkeypatch):
    monkeypatch.setitem(SANDBOXES, "docker", SANDBOXES["local"])
    monkeypatch.setattr(api, "_WAITS", [0] * len(api._WAITS))
    return Action(hub, model, tmp_path)
