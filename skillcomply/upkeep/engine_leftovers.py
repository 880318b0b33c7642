"""What skillcomply has left on the Docker engine."""

import re
from collections.abc import Iterator
from functools import partial

import docker

from skillcomply.agents import AGENTS
from skillcomply.errors import MeasurementError
from skillcomply.sandbox.containers import abandoned_containers, remove_container
from skillcomply.sandbox.image import REPOSITORY, SCAFFOLD_LABEL, image_tag
from skillcomply.upkeep.leftovers import Leftover

# The default image of an agent, or one built on a user's own. Early versions named no agent.
_VERSION = re.compile(r"([a-z-]+-)?[0-9a-f]{12}(-[0-9a-f]{12}(-own)?)?")


def containers(api: docker.APIClient) -> Iterator[Leftover]:
    for each in abandoned_containers(api):
        name = each["Names"][0].lstrip("/")
        yield Leftover("container", name, partial(_remove_container, api, name))


def _remove_container(api: docker.APIClient, name: str) -> None:
    if not remove_container(api, name):
        raise MeasurementError("the engine would not remove it")


def images(api: docker.APIClient, with_current: bool) -> Iterator[Leftover]:
    """Never by force: one that a container uses stays, and so do the user's own names for it."""
    current = tuple(image_tag(None, agent.name) for agent in AGENTS.values())
    tags = {tag for each in api.images(REPOSITORY) for tag in each["RepoTags"] or ()}
    for tag in sorted(tags, reverse=True):
        is_ours = _VERSION.fullmatch(tag.removeprefix(f"{REPOSITORY}:"))
        if is_ours and (with_current or not tag.startswith(current)):
            yield Leftover("image", tag, partial(api.remove_image, tag))
    for each in api.images(filters={"dangling": True, "label": f"{SCAFFOLD_LABEL}=yes"}):
        name = each["Id"].removeprefix("sha256:")[:12]
        yield Leftover("build stage", name, partial(api.remove_image, each["Id"]))
