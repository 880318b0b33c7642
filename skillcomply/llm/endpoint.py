"""Where the model is, and the key that opens it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from skillcomply.errors import InputError, MeasurementError
from skillcomply.redaction import protect, redact
from skillcomply.text import one_line

_DEFAULT_URL = "https://api.anthropic.com"
_KEY_REMEDY = "Set ANTHROPIC_API_KEY; in a workflow, pass that secret as `anthropic_api_key`."


@dataclass(frozen=True)
class Endpoint:
    url: str
    api_key: str = field(default="", repr=False)
    auth_token: str = field(default="", repr=False)

    def __post_init__(self) -> None:
        for secret in (self.api_key, self.auth_token, urlsplit(self.url).password or ""):
            protect(secret)

    @classmethod
    def from_environment(cls, environment: Mapping[str, str]) -> "Endpoint":
        url, key, token = (
            environment.get(f"ANTHROPIC_{name}", "").strip()
            for name in ("BASE_URL", "API_KEY", "AUTH_TOKEN")
        )
        if url and not _is_http(url):
            raise InputError("ANTHROPIC_BASE_URL is not an http or https URL. Correct or unset it.")
        return cls(url.rstrip("/") or _DEFAULT_URL, key, token)

    @property
    def has_key(self) -> bool:
        return bool(self.api_key or self.auth_token)

    def require_key(self) -> None:
        if not self.has_key:
            raise MeasurementError(f"There is no model key. {_KEY_REMEDY}")
        secret = self.api_key + self.auth_token
        if not (secret.isascii() and secret.isprintable()):
            raise MeasurementError("The model key holds characters that no key has. Copy it again.")

    @property
    def auth_headers(self) -> dict[str, str]:
        if self.api_key:
            return {"x-api-key": self.api_key}
        return {"authorization": f"Bearer {self.auth_token}"}


def _is_http(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def api_failure(status: int, said: str) -> str:
    return f"the model's API answered {status}: {one_line(redact(said), 200)}"


def lasting_failure(status: int, said: str, model: str) -> str | None:
    """The message for a failure that every later request would meet too."""
    said = one_line(redact(said), 200)
    if status in (401, 403):
        return f"The model's API refused the key ({status}: {said}). {_KEY_REMEDY}"
    if status == 404:
        return (
            f"The model's API does not know {model} (404: {said}). Check the model's name and "
            "ANTHROPIC_BASE_URL."
        )
    if status == 402 or (status == 400 and "credit balance" in said):
        return f"The model account has no credit ({status}: {said}). Top it up and run again."
    return None


def error_message(body: object) -> str:
    """What the API said in an error's JSON."""
    error = body.get("error") if isinstance(body, dict) else None
    return str(error.get("message", "")) if isinstance(error, dict) else ""
