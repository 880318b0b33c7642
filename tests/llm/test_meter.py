import time
from contextlib import suppress
from multiprocessing.pool import ThreadPool

import pytest

from skillcomply.llm.meter import Meter, Stopped
from skillcomply.llm.prices import Price, cost, price_of

PRICES = {"m": Price(input=1, output=0)}


def spend(meter, tokens):
    with meter.request("m", 0) as bill:
        time.sleep(0.005)  # so that requests overlap
        bill.usage = {"input_tokens": tokens}


def test_parallel_requests_stay_within_the_budget_and_use_it():
    meter = Meter(1, 10, {"m": Price(input=10, output=0)})
    spend(meter, 9_000)

    def attempt(_):
        with suppress(Stopped):
            spend(meter, 9_000)

    with ThreadPool(16) as pool:
        pool.map(attempt, range(64), chunksize=1)
    assert meter.spent == pytest.approx(0.99)
    assert "budget of $1 ran out" in meter.stopped


def test_no_request_passes_after_the_deadline():
    with pytest.raises(Stopped, match=r"budget\.minutes"):
        spend(Meter(1, 0, PRICES), 1)


def test_every_kind_of_token_is_priced():
    usage = {
        "input_tokens": 1_000_000,
        "output_tokens": 1_000_000,
        "cache_read_input_tokens": 1_000_000,
        "cache_creation_input_tokens": 2_000_000,
        "cache_creation": {"ephemeral_1h_input_tokens": 1_000_000},
    }
    assert cost(Price(input=1, output=5), usage) == pytest.approx(1 + 5 + 0.1 + 1.25 + 2)


def test_an_unknown_model_is_not_free_and_settings_win():
    assert price_of("somebody/else", {}).output > 0
    assert price_of("claude-sonnet-4-6-20260101", {}).input == 3
    assert price_of("m", PRICES) == PRICES["m"]
