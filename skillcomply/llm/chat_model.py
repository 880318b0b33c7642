"""The planner's and the classifier's model, through any OpenAI-compatible endpoint."""

import random
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import httpx2
from pydantic import BaseModel, Field, ValidationError

from skillcomply.errors import MeasurementError
from skillcomply.llm.asking import RETRIES, TIMEOUT_SECONDS
from skillcomply.llm.chat_request import Form
from skillcomply.llm.endpoint import Endpoint, api_failure, error_message
from skillcomply.llm.meter import BYTES_PER_TOKEN, Meter, Stopped
from skillcomply.redaction import redact
from skillcomply.text import sentence

_FIRST_WAIT_SECONDS, _LONGEST_WAIT_SECONDS = 0.5, 60.0
_REFUSED_AS_WRITTEN = (400, 422, 501)
_ABOUT_THE_FORM = re.compile(r"response_format|json_schema|grammar|system role", re.I)
_THINKING = re.compile(r"\A\s*<think>.*?(</think>|\Z)", re.DOTALL)


class _Message(BaseModel):
    content: str | list[dict[str, Any]] | None = None


class _Choice(BaseModel):
    message: _Message


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    total_tokens: int | None = None
    prompt_tokens_details: dict[str, Any] | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None

    @property
    def text(self) -> str:
        content = self.choices[0].message.content or ""
        if not isinstance(content, str):
            content = "".join(str(p.get("text", "")) for p in content if p.get("type") == "text")
        return content

    def billed(self, sent: int) -> dict[str, int]:
        """Estimated where the server counts nothing, or the budget would not hold."""
        usage = self.usage or _Usage()
        prompt = usage.prompt_tokens or sent // BYTES_PER_TOKEN
        cached = (usage.prompt_tokens_details or {}).get("cached_tokens")
        cached = min(cached, prompt) if isinstance(cached, int) else 0
        output = usage.completion_tokens or len(self.text) // BYTES_PER_TOKEN
        return {
            "input_tokens": prompt - cached,
            "cache_read_input_tokens": cached,
            # Gemini counts its thinking only in the total.
            "output_tokens": max(output, (usage.total_tokens or 0) - prompt),
        }


class ChatModel:
    def __init__(
        self, name: str, own_name: str, endpoint: Endpoint, path: str, meter: Meter
    ) -> None:
        self.name, self._own_name, self._endpoint, self._meter = name, own_name, endpoint, meter
        self._url = endpoint.url + path
        key = {"authorization": f"Bearer {endpoint.api_key}"} if endpoint.has_key else {}
        self._client = httpx2.Client(headers=key)
        self._form = Form()  # the last that the server accepted

    def reply(self, instructions: str, turns: Sequence[str], schema: dict[str, Any]) -> str:
        size, form = len(instructions) + sum(map(len, turns)), self._form
        with self._meter.request(self.name, size) as bill:
            while True:
                response = self._post(form.body(self._own_name, instructions, turns, schema))
                if response.is_success:
                    break
                form = self._next_form(form, response)
            try:
                completion = _Completion.model_validate_json(response.content)
            except ValidationError:
                raise MeasurementError(
                    f"The model's API gave no message. Check {self._endpoint.url_variable}."
                ) from None
            self._form, bill.usage = form, completion.billed(size)
        return _THINKING.sub("", completion.text)

    def _next_form(self, form: Form, response: httpx2.Response) -> Form:
        status, said = response.status_code, _complaint(response)
        if lasting := self._endpoint.lasting_failure(status, said, self._own_name):
            self._meter.stop(lasting)
            raise Stopped(lasting)
        if _blames_the_request(response) and (simpler := form.after_refusal(said)):
            return simpler
        raise MeasurementError(sentence(api_failure(status, said)))

    def _post(self, body: dict[str, Any]) -> httpx2.Response:
        """Tries again after a failure that may pass."""
        retries = 0
        while True:
            self._meter.check()
            wait = _FIRST_WAIT_SECONDS * 2**retries * random.uniform(0.75, 1)
            seconds = max(1.0, min(TIMEOUT_SECONDS, self._meter.seconds_left))
            try:
                response = self._client.post(self._url, json=body, timeout=seconds)
            except httpx2.HTTPError as error:
                if retries == RETRIES:
                    raise MeasurementError(
                        f"The model's API gave no answer ({redact(str(error))}). Check the network "
                        f"and {self._endpoint.url_variable}."
                    ) from None
            else:
                if retries == RETRIES or not self._may_pass(response):
                    return response
                wait = _asked_wait(response) or wait
            time.sleep(max(0, min(wait, _LONGEST_WAIT_SECONDS, self._meter.seconds_left)))
            retries += 1

    def _may_pass(self, response: httpx2.Response) -> bool:
        status = response.status_code
        return (
            (status in (408, 409, 429) or status >= 500)
            and not _blames_the_request(response)
            and not self._endpoint.lasting_failure(status, _complaint(response), self._own_name)
        )


def _complaint(response: httpx2.Response) -> str:
    with suppress(ValueError, RecursionError):
        body = response.json()
        # Gemini wraps its error in a list.
        return error_message(body[0] if body and isinstance(body, list) else body) or response.text
    return response.text


def _blames_the_request(response: httpx2.Response) -> bool:
    """Some local servers answer 500 to a feature that they lack."""
    return response.status_code in _REFUSED_AS_WRITTEN or (
        response.status_code == 500 and bool(_ABOUT_THE_FORM.search(response.text))
    )


def _asked_wait(response: httpx2.Response) -> float | None:
    for header, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(ValueError):
            return float(response.headers.get(header, "")) * unit
    return None
