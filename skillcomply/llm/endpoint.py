"""Where each vendor's API is, and the key that opens it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple
from urllib.parse import urlsplit

from skillcomply.errors import InputError, MeasurementError
from skillcomply.redaction import protect, redact
from skillcomply.text import one_line

Vendor = Literal["anthropic", "openai", "google"]


class _Api(NamedTuple):
    default_url: str
    url_variable: str
    key_variable: str


_APIS: dict[Vendor, _Api] = {
    "anthropic": _Api("https://api.anthropic.com", "ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY"),
    "openai": _Api("https://api.openai.com/v1", "OPENAI_BASE_URL", "OPENAI_API_KEY"),
    "google": _Api(
        "https://generativelanguage.googleapis.com", "GOOGLE_GEMINI_BASE_URL", "GEMINI_API_KEY"
    ),
}
VARIABLES = tuple(name for api in _APIS.values() for name in (api.key_variable, api.url_variable))


@dataclass(frozen=True)
class Endpoint:
    url: str  # as the vendor's own clients take it, so OpenAI's ends in /v1
    api_key: str = field(default="", repr=False)
    auth_token: str = field(default="", repr=False)
    vendor: Vendor = "anthropic"

    def __post_init__(self) -> None:
        for secret in (self.api_key, self.auth_token):
            protect(secret)
        if _is_http(self.url):
            protect(urlsplit(self.url).password or "")

    @property
    def url_variable(self) -> str:
        return _APIS[self.vendor].url_variable

    @property
    def key_variable(self) -> str:
        return _APIS[self.vendor].key_variable

    @property
    def has_key(self) -> bool:
        return bool(self.api_key or self.auth_token)

    def require_key(self) -> None:
        if not self.has_key:
            raise MeasurementError(f"There is no model key. {self._key_remedy}")
        secret = self.api_key + self.auth_token
        if not (secret.isascii() and secret.isprintable()):
            raise MeasurementError("The model key holds characters that no key has. Copy it again.")

    @property
    def auth_headers(self) -> dict[str, str]:
        if self.api_key and self.vendor != "openai":
            return {"x-api-key" if self.vendor == "anthropic" else "x-goog-api-key": self.api_key}
        return {"authorization": f"Bearer {self.api_key or self.auth_token}"}

    def lasting_failure(self, status: int, said: str, model: str) -> str | None:
        """The message for a failure that every later request would meet too."""
        said = one_line(redact(said), 200)
        if status in (401, 403) or (status == 400 and "API key not valid" in said):
            return f"The model's API refused the key ({status}: {said}). {self._key_remedy}"
        if status == 404:
            return (
                f"The model's API does not know {model} (404: {said}). Check the model's name and "
                f"{self.url_variable}."
            )
        is_spent = (status == 400 and "credit balance" in said) or (
            status == 429 and self.vendor == "openai" and "exceeded your current quota" in said
        )
        if status == 402 or is_spent:
            return f"The model account has no credit ({status}: {said}). Top it up and run again."
        return None

    @property
    def _key_remedy(self) -> str:
        variable = self.key_variable
        return f"Set {variable}; in a workflow, pass that secret as `{variable.lower()}`."


@dataclass(frozen=True)
class Endpoints:
    """One for each vendor."""

    by_vendor: Mapping[Vendor, Endpoint]

    @classmethod
    def from_environment(cls, environment: Mapping[str, str]) -> "Endpoints":
        def given(name: str) -> str:
            return environment.get(name, "").strip()

        return cls(
            {
                vendor: Endpoint(
                    _address(vendor, given(api.url_variable)),
                    given(api.key_variable),
                    given("ANTHROPIC_AUTH_TOKEN") if vendor == "anthropic" else "",
                    vendor,
                )
                for vendor, api in _APIS.items()
            }
        )

    @classmethod
    def all_at(cls, url: str, key: str) -> "Endpoints":
        """One server that speaks every vendor's API, as the simulated model does."""
        return cls({v: Endpoint(url + "/v1" * (v == "openai"), key, vendor=v) for v in _APIS})

    def of(self, vendor: Vendor) -> Endpoint:
        """A mistake in one vendor's variables troubles only the runs that need that vendor."""
        endpoint = self.by_vendor[vendor]
        if not _is_http(endpoint.url):
            raise InputError(
                f"{endpoint.url_variable} is not an http or https URL. Correct or unset it."
            )
        return endpoint


def _address(vendor: Vendor, given: str) -> str:
    url = given.rstrip("/") or _APIS[vendor].default_url
    is_bare = vendor == "openai" and _is_http(url) and not urlsplit(url).path
    return f"{url}/v1" if is_bare else url


def _is_http(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def api_failure(status: int, said: str) -> str:
    return f"the model's API answered {status}: {one_line(redact(said), 200)}"


def error_message(body: object) -> str:
    """What the API said in an error's JSON."""
    error = body.get("error") if isinstance(body, dict) else None
    return str(error.get("message", "")) if isinstance(error, dict) else ""
