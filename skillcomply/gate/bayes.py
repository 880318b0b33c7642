"""How strongly two counts of successes say "this rate fell".

Both measures divide the same likelihood of a fall by a likelihood of no fall. `suspicion` takes
a typical rate for the latter, and `proof` the rate that fits best.
"""

from collections.abc import Callable, Mapping
from functools import lru_cache
from math import exp, fsum, log

# Successes and trials.
Count = tuple[int, int]
# How far a rate fell: the shares of it that may be left, all equally likely.
Depth = tuple[float, ...]
# From base's count and head's, how many times likelier a fall of this depth is than none.
Measure = Callable[[Count, Count, Depth], float]

# The prior of a rate. Most steps are nearly always followed, and some never are.
USUAL_RATES = {
    0.005: 0.08,
    0.05: 0.03,
    0.1: 0.03,
    0.2: 0.03,
    0.3: 0.03,
    0.4: 0.035,
    0.5: 0.04,
    0.6: 0.05,
    0.7: 0.065,
    0.8: 0.11,
    0.9: 0.16,
    0.95: 0.16,
    0.99: 0.18,
}
# A rate that was low on base has little to lose, so failures on both sides raise no suspicion.
FALLING_RATES = {rate: weight for rate, weight in USUAL_RATES.items() if rate >= 0.3}
LARGEST_LOG_FACTOR = 30.0


@lru_cache(maxsize=1 << 16)
def suspicion(base: Count, head: Count, depth: Depth) -> float:
    """The Bayes factor. It is the better guess, but only as good as its prior."""
    return _factor(_log_fell(base, head, depth) - _log_mixture(USUAL_RATES, base, head, (1.0,)))


@lru_cache(maxsize=1 << 16)
def proof(base: Count, head: Count, depth: Depth) -> float:
    """The likelihood ratio against the best account in which head is no worse.

    That account fits at least as well as the true rates. So if head is no worse, the ratio lies
    under a martingale of mean 1, and by Ville's inequality the chance that it ever reaches x is
    at most 1/x: at any rate, however often it is looked at, wherever the trials were sent.
    """
    if is_lower(head, base):
        no_worse = _log_best_fit((base[0] + head[0], base[1] + head[1]))
    else:
        no_worse = _log_best_fit(base) + _log_best_fit(head)
    return _factor(_log_fell(base, head, depth) - no_worse)


def is_lower(count: Count, other: Count) -> bool:
    return count[0] * other[1] < other[0] * count[1]


def _factor(log_factor: float) -> float:
    return exp(min(log_factor, LARGEST_LOG_FACTOR))


def _log_fell(base: Count, head: Count, depth: Depth) -> float:
    return _log_mixture(FALLING_RATES, base, head, depth)


def _log_mixture(rates: Mapping[float, float], base: Count, head: Count, depth: Depth) -> float:
    terms = [
        (weight, _log_likelihood(base, rate) + _log_likelihood(head, rate * share))
        for rate, weight in rates.items()
        for share in depth
    ]
    top = max(value for _, value in terms)
    total = fsum(weight * exp(value - top) for weight, value in terms)
    return top + log(total / fsum(weight for weight, _ in terms))


def _log_best_fit(count: Count) -> float:
    successes, trials = count
    return _log_likelihood(count, successes / trials) if 0 < successes < trials else 0.0


def _log_likelihood(count: Count, rate: float) -> float:
    successes, trials = count
    return successes * log(rate) + (trials - successes) * log(1 - rate)
