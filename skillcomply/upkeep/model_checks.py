"""Whether each key is accepted and each model answers. It costs a few tokens for each model."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any
from urllib.parse import quote, urlsplit

import httpx2

from skillcomply.agents import agent_named
from skillcomply.config import Settings
from skillcomply.errors import MeasurementError, SkillcomplyError
from skillcomply.llm.endpoint import Endpoint, Endpoints, Vendor, api_failure, error_message
from skillcomply.llm.meter import Meter
from skillcomply.llm.providers import Providers, split_name
from skillcomply.pipeline.examiners import with_default_models
from skillcomply.text import sentence
from skillcomply.upkeep.finding import Finding

_VENDORS = {"": "anthropic", "openai": "openai", "gemini": "google"}  # by a name's prefix
_SECONDS = 30
_MOST_DOLLARS = 1
_QUESTION = "Say OK."
_SCHEMA = {
    "type": "object",
    "properties": {"answer": {"type": "string"}},
    "required": ["answer"],
    "additionalProperties": False,
}


def check_models(settings: Settings, endpoints: Endpoints) -> Iterator[Finding]:
    settings = with_default_models(settings, endpoints)
    models: dict[Vendor, list[str]] = {}
    for own in map(settings.for_column, settings.columns):
        models.setdefault(agent_named(own.agent).vendor, []).extend(
            [own.model, *own.models.values()]
        )
    closed = set()
    for vendor, names in models.items():
        key, *answers = _check_vendor(endpoints, vendor, names)
        yield from (key, *answers)
        if key.state == "failed":
            closed.add(vendor)
    roles = {"the planner": settings.gen_model, "the classifier": settings.classifier_model}
    for name in dict.fromkeys(roles.values()):
        title = f"{name} ({' and '.join(role for role in roles if roles[role] == name)})"
        if _VENDORS.get(split_name(name)[0]) in closed:
            yield Finding("model", "skipped", f"{title} needs the key.")
        else:
            yield _answer(title, partial(_ask_examiner, settings, endpoints, name))


def _check_vendor(endpoints: Endpoints, vendor: Vendor, models: list[str]) -> list[Finding]:
    """Its key, and then each of the agents' models."""
    try:
        endpoint = endpoints.of(vendor)
        endpoint.require_key()
    except SkillcomplyError as error:
        return [Finding("key", "failed", str(error))]
    answers = [_answer(name, partial(_ask, endpoint, name)) for name in dict.fromkeys(models)]
    if all("refused the key" in each.message for each in answers):
        return [Finding("key", "failed", answers[0].message.partition(": ")[2])]
    host = urlsplit(endpoint.url).netloc.rpartition("@")[2]
    variable = endpoint.key_variable if endpoint.api_key else "ANTHROPIC_AUTH_TOKEN"
    if any(each.state == "ok" for each in answers):
        return [Finding("key", "ok", f"{variable} is accepted by {host}."), *answers]
    return [Finding("key", "warning", f"{variable} is set, but no model answered to it."), *answers]


def _answer(title: str, ask: Callable[[], object]) -> Finding:
    try:
        ask()
    except SkillcomplyError as error:
        return Finding("model", "failed", f"{title}: {error}")
    return Finding("model", "ok", f"{title} answers.")


def _ask_examiner(settings: Settings, endpoints: Endpoints, name: str) -> None:
    # A meter of its own, since a lasting failure stops one.
    meter = Meter(_MOST_DOLLARS, 2, settings.prices)
    providers = Providers(endpoints, meter, agent_named("claude-code").local_program)
    providers.open(name).reply("Answer briefly.", [_QUESTION], _SCHEMA)


def _ask(endpoint: Endpoint, model: str) -> None:
    """By the route that the vendor's agent takes."""
    path, body = _smallest_request(endpoint, model.partition("[")[0])
    headers = {"anthropic-version": "2023-06-01", **endpoint.auth_headers}
    remedy = f"Check the network and {endpoint.url_variable}."
    try:
        response = httpx2.post(endpoint.url + path, json=body, headers=headers, timeout=_SECONDS)
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise MeasurementError(f"The model's API gave no answer ({error}). {remedy}") from None
    answer = None
    with suppress(ValueError):
        answer = response.json()
    if not response.is_success:
        status, said = response.status_code, error_message(answer) or response.reason_phrase
        remedy = "Try again later." if status == 429 or status >= 500 else remedy
        lasting = endpoint.lasting_failure(status, said, model)
        raise MeasurementError(lasting or f"{sentence(api_failure(status, said))} {remedy}")
    if not (isinstance(answer, dict) or "event-stream" in response.headers.get("content-type", "")):
        raise MeasurementError(f"What answered is not a model's API. {remedy}")


def _smallest_request(endpoint: Endpoint, model: str) -> tuple[str, dict[str, Any]]:
    if endpoint.vendor == "google":
        return f"/v1beta/models/{quote(model)}:generateContent", {
            "contents": [{"role": "user", "parts": [{"text": _QUESTION}]}],
            "generationConfig": {"maxOutputTokens": 16},
        }
    if endpoint.vendor == "openai":
        content = [{"type": "input_text", "text": _QUESTION}]
        turn = {"type": "message", "role": "user", "content": content}
        return "/responses", {
            "model": model,
            "input": [turn],
            "max_output_tokens": 16,
            "stream": True,
        }
    messages = [{"role": "user", "content": _QUESTION}]
    return "/v1/messages", {"model": model, "messages": messages, "max_tokens": 16}
