"""Which requests may pass. Anything that makes the vendor reach out is a way out of the sandbox."""

from collections.abc import Collection, Iterator
from typing import Any

from skillcomply.traces.canned import canned_result

MESSAGES = "/v1/messages"
ROUTES = (MESSAGES, f"{MESSAGES}/count_tokens")

_SERVER_SIDE_KEYS = ("mcp_servers", "container")
_INLINE_SOURCES = ("base64", "text", "content")


def refusal(body: Any, models: Collection[str]) -> str | None:
    if not isinstance(body, dict):
        return "the request is not a JSON object"
    if not isinstance(body.get("model"), str) or body["model"] not in models:
        return f"only these models are allowed: {', '.join(sorted(models))}"
    if key := next((key for key in _SERVER_SIDE_KEYS if body.get(key)), None):
        return f"{key} is not allowed"
    tools = body.get("tools") or []
    if not isinstance(tools, list) or not all(map(_runs_in_sandbox, tools)):
        return "server-side tools are not allowed"
    for block in _blocks([body.get("system"), body.get("messages")]):
        source = block.get("source")
        if isinstance(source, dict) and source.get("type") not in _INLINE_SOURCES:
            return "URL and file sources are not allowed"
        if block.get("type") in ("container_upload", "server_tool_use", "mcp_tool_use"):
            return "server-side tools are not allowed"
    return None


def _runs_in_sandbox(tool: Any) -> bool:
    return isinstance(tool, dict) and tool.get("type") in (None, "custom")


def _blocks(root: Any) -> Iterator[dict[str, Any]]:
    pending = [root]
    while pending:
        value = pending.pop()
        if isinstance(value, list):
            pending += value
        elif isinstance(value, dict):
            yield value
            # A tool call's arguments are data, whatever their keys.
            is_call = value.get("type") == "tool_use"
            pending += [each for key, each in value.items() if not (is_call and key == "input")]


def with_canned_results(body: dict[str, Any]) -> None:
    """Shows the model a canned web result as a plain one, and not as a hook's refusal."""
    for block in _blocks(body.get("messages")):
        canned = canned_result(block.get("content")) if block.get("type") == "tool_result" else None
        if canned is not None:
            block.update(content=canned, is_error=False)


def text_for_model(body: dict[str, Any]) -> str:
    """What a request tells the model, without the model's own words."""
    messages = body.get("messages")
    told = [
        message
        for message in (messages if isinstance(messages, list) else [])
        if isinstance(message, dict) and message.get("role") != "assistant"
    ]
    texts = (
        value
        for block in _blocks([{"content": body.get("system")}, body.get("tools"), told])
        for key, value in block.items()
        if key in ("text", "content", "description") and isinstance(value, str)
    )
    return " ".join(" ".join(texts).split())
