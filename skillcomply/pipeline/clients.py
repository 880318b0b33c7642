"""The real clients of one run. Each is built when first needed, so a cached run needs none."""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar

from skillcomply.agents import agent_named
from skillcomply.config import Settings
from skillcomply.digest import digest
from skillcomply.errors import InputError, MeasurementError
from skillcomply.llm.asking import Model, Question
from skillcomply.llm.endpoint import Endpoints
from skillcomply.llm.meter import Meter, Stopped
from skillcomply.runs.cache import Cache
from skillcomply.sandbox import SANDBOXES
from skillcomply.sandbox.base import Image

if TYPE_CHECKING:
    from skillcomply.trials.runner import Runner

Answer = TypeVar("Answer")


class Clients:
    def __init__(
        self,
        run_id: str,
        settings: Settings,
        endpoints: Endpoints,
        cache: Cache,
        sandbox: str | None,
    ) -> None:
        """`sandbox` is None where no agent will run."""
        if sandbox not in (None, *SANDBOXES):
            raise InputError(
                f"There is no sandbox {sandbox!r}. Choose from: {', '.join(SANDBOXES)}."
            )
        self.run_id, self.settings, self.cache = run_id, settings, cache
        self.endpoints, self.endpoint = endpoints, endpoints.of("anthropic")
        self.agent = agent_named(settings.agent)
        self.meter = Meter(settings.budget.dollars, settings.budget.minutes, settings.prices)
        self.sandboxes = SANDBOXES[sandbox or "local"](self.agent, run_id)
        self.asks_again = False  # even what the cache could answer
        self._needs_sandbox = sandbox is not None
        self._models: dict[str, Model] = {}
        self._runner: Runner | None = None
        self._checked = False
        self._checking, self._preparing = threading.Lock(), threading.Lock()

    def check(self) -> None:
        """Before the first dollar is spent. A failure stops the whole run, with one message."""
        with self._checking:
            self.meter.check()
            if not self._checked:
                self._or_stop(self.endpoint.require_key)
                if self._needs_sandbox:
                    self._or_stop(self.sandboxes.check)
                    # The image builds while the exam is written.
                    threading.Thread(target=self._build_early, daemon=True).start()
                self._checked = True

    def _or_stop(self, action: Callable[[], None]) -> None:
        try:
            action()
        except MeasurementError as error:
            self.meter.stop(str(error))
            raise Stopped(str(error)) from error

    def _build_early(self) -> None:
        with suppress(Stopped):
            self.runner(None)

    def runner(self, image: Image | None) -> "Runner":
        """A fault in the user's own image fails the targets that use it, and no others."""
        from skillcomply.gateway.server import Gateway
        from skillcomply.trials.runner import Runner

        self.check()
        with self._preparing:
            self.meter.check()
            if not self._runner:
                self._or_stop(lambda: self.sandboxes.prepare(None))
                gateway = Gateway(self.endpoint, self.meter)
                self._runner = Runner(
                    self.run_id, self.settings, self.agent, self.sandboxes, gateway, self.meter
                )
            if image:
                self.sandboxes.prepare(image)
            return self._runner

    def model(self, name: str) -> Model:
        self.check()
        from skillcomply.llm.anthropic_model import AnthropicModel  # slow to import

        with self._checking:
            if name not in self._models:
                self._models[name] = AnthropicModel(name, self.endpoint, self.meter)
            return self._models[name]

    def remembered(
        self,
        shelf: str,
        model: str,
        questions: list[Question],
        kind: type[Answer],
        ask: Callable[[Model], Answer],
    ) -> Answer:
        """A model's answer, from the cache if it was asked the same before."""
        name = f"{shelf}/{digest(self.endpoint.url, model, questions)}"
        answer = None if self.asks_again else self.cache.get(name, kind)
        if answer is None:
            answer = ask(self.model(model))
            self.cache.put(name, answer, kind)
        return answer

    def close(self) -> None:
        if self._runner:
            self._runner.gateway.close()
