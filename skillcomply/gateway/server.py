"""Passes an agent's requests on to the model, with the real key in place of the dummy one."""

import json
import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain

import httpx2

from skillcomply.gateway.record import Record, Reply
from skillcomply.gateway.screening import (
    MESSAGES,
    ROUTES,
    refusal,
    text_for_model,
    with_canned_results,
)
from skillcomply.llm.endpoint import Endpoint, api_failure, error_message
from skillcomply.llm.meter import Bill, Meter, Stopped
from skillcomply.loopback import Exchange, serve
from skillcomply.redaction import redact

_PASSED_ON = ("anthropic-version", "anthropic-beta", "accept", "user-agent", "x-app")
_PASSED_BACK = ("retry-after", "retry-after-ms", "x-should-retry")
_CONVERSATION = "x-claude-code-agent-id"
_CONNECT_SECONDS, _SILENCE_SECONDS = 15.0, 180.0


@dataclass(frozen=True)
class Door:
    """One trial's way to the model."""

    port: int
    key: str  # a dummy, good for this port until the trial ends


class Gateway:
    def __init__(self, endpoint: Endpoint, meter: Meter) -> None:
        endpoint.require_key()
        self._endpoint, self._meter = endpoint, meter
        self._client = httpx2.Client(
            timeout=httpx2.Timeout(_SILENCE_SECONDS, connect=_CONNECT_SECONDS),
            limits=httpx2.Limits(max_connections=None),
        )

    @contextmanager
    def open(self, record: Record, models: Mapping[str, str]) -> Iterator[Door]:
        """`models` gives, for each name that may be asked for, the model that is used."""
        key = f"dummy-{secrets.token_hex(16)}"
        with serve(partial(self._answer, key, record, models)) as port:
            yield Door(port, key)

    def close(self) -> None:
        self._client.close()

    def _answer(
        self, key: str, record: Record, models: Mapping[str, str], exchange: Exchange, data: bytes
    ) -> None:
        route, _, query = exchange.path.partition("?")
        if exchange.headers.get("x-api-key") != key:
            return exchange.send_api_error(401, "this is not the trial's key")
        if route not in ROUTES:
            return exchange.send_api_error(404, "only the model's own routes are allowed")
        try:
            body = json.loads(data)
        except (ValueError, RecursionError):
            body = None
        if reason := refusal(body, models):
            return exchange.send_api_error(400, f"skillcomply's gateway refused this: {reason}")
        model = body["model"] = models[body["model"]]
        with_canned_results(body)
        # Written anew, so that the vendor reads what we screened even if a key was repeated.
        request = self._client.build_request(
            "POST",
            self._endpoint.url + route + ("?beta=true" if "beta=true" in query else ""),
            content=json.dumps(body).encode(),
            headers=self._headers(exchange),
        )
        if route != MESSAGES:
            return self._forward(request, exchange, Reply())
        reply = record.begin(exchange.headers.get(_CONVERSATION, ""), text_for_model(body))
        bill = Bill()
        try:
            with self._meter.request(model, len(data)) as bill:
                bill.usage = reply.usage
                self._forward(request, exchange, reply)
        except Stopped as stop:
            record.stopped = str(stop)
            exchange.send_api_error(400, str(stop))  # not retried, unlike 401 or 429
        finally:
            record.end(reply, bill.dollars)
        return None

    def _headers(self, exchange: Exchange) -> dict[str, str]:
        theirs = {name: exchange.headers.get(name, "") for name in _PASSED_ON}
        plain = {k: v for k, v in theirs.items() if v and v.isascii() and v.isprintable()}
        return {**plain, "content-type": "application/json", **self._endpoint.auth_headers}

    def _forward(self, request: httpx2.Request, exchange: Exchange, reply: Reply) -> None:
        try:
            response = self._client.send(request, stream=True)
            try:
                kind = response.headers.get("content-type", "")
                if response.is_success and "event-stream" in kind:
                    return _pass_stream(response, exchange, reply)
                body = redact(response.read().decode("utf-8", "replace")).encode()
            finally:
                response.close()
        except httpx2.HTTPError as error:
            reply.failure = redact(f"the model's API gave no answer ({error or 'timed out'})")
            return exchange.send_api_error(502, reply.failure)
        if response.is_success:
            reply.take(body)
        else:
            self._note_failure(request, response.status_code, body, reply)
        headers = {
            name: response.headers[name] for name in _PASSED_BACK if name in response.headers
        }
        return exchange.send_whole(response.status_code, body, headers)

    def _note_failure(
        self, request: httpx2.Request, status: int, body: bytes, reply: Reply
    ) -> None:
        said = body.decode()
        with suppress(ValueError):
            said = error_message(json.loads(said)) or said
        reply.failure = api_failure(status, said)
        lasting = self._endpoint.lasting_failure(status, said, json.loads(request.content)["model"])
        if lasting and request.url.path.endswith(MESSAGES):
            self._meter.stop(lasting)
            raise Stopped(lasting)


def _pass_stream(response: httpx2.Response, exchange: Exchange, reply: Reply) -> None:
    """Reads to the end even if the agent leaves, because the last event holds the bill."""

    def send(chunk: bytes) -> None:
        with suppress(OSError):
            exchange.send_chunk(chunk)

    exchange.start_stream()
    unfinished = b""
    try:
        for chunk in chain(response.iter_bytes(), [b"\n"]):  # the last line may have no end
            lines, newline, unfinished = (unfinished + chunk).rpartition(b"\n")
            if newline:
                whole = redact((lines + newline).decode("utf-8", "replace")).encode()
                for line in whole.split(b"\n"):
                    if line.startswith(b"data:"):
                        reply.take(line[5:])
                send(whole)
    except httpx2.HTTPError:
        exchange.close_connection = True  # so that the agent sees the cut too, and retries
    else:
        send(b"")
