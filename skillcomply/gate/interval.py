"""Scores, and how far the true change may lie from the observed one."""

from collections.abc import Collection, Sequence
from math import fsum, sqrt
from statistics import fmean

from skillcomply.gate.evidence import Evidence, Observation
from skillcomply.gate.rates import Samples, step_ids, step_samples

TWO_SIDED_95 = 1.96
ONE_SIDED_95 = 1.645


def side_score(observations: Sequence[Observation]) -> float:
    """The mean of the scenarios' means, so that extra trials give a scenario no extra weight."""
    scenarios = {seen.scenario for seen in observations}
    return fmean(fmean(_scores(observations, scenario)) for scenario in scenarios)


def change(evidence: Evidence) -> tuple[float, float, float]:
    """Head's score minus base's, and the two ends of its 95% interval."""
    samples = [(_scores(evidence.base, s), _scores(evidence.head, s)) for s in evidence.scenarios]
    return difference(samples)


def mean(samples: Collection[Sequence[float]]) -> tuple[float, float, float]:
    """The mean of the scenarios' means, and the two ends of its 95% interval."""
    # Two imaginary 0s and two 1s, as in the Agresti-Coull interval.
    padded = [_padded_mean(values, 2 / len(samples)) for values in samples]
    centre = fmean(each for each, _ in padded)
    margin = TWO_SIDED_95 * sqrt(fsum(variance for _, variance in padded)) / len(samples)
    observed = fmean(map(fmean, samples))
    low, high = min(observed, centre - margin), max(observed, centre + margin)
    return observed, max(0.0, low), min(1.0, high)


def hidden_drop(evidence: Evidence) -> float:
    """How large a fall in one step's pass rate could still hide: an upper 95% bound."""
    by_step = (step_samples(evidence, step).values() for step in step_ids(evidence))
    falls = [-difference(samples, ONE_SIDED_95)[1] for samples in by_step if samples]
    return max(0.0, max(falls, default=1.0))


def _scores(observations: Sequence[Observation], scenario: str) -> list[float]:
    return [seen.score for seen in observations if seen.scenario == scenario]


def difference(samples: Collection[Samples], z: float = TWO_SIDED_95) -> tuple[float, float, float]:
    # Each side gets one imaginary 0 and one imaginary 1, shared among its scenarios. Without
    # them a few identical trials would look certain.
    padding = 1 / len(samples)
    bases = [_padded_mean(base, padding) for base, _ in samples]
    heads = [_padded_mean(head, padding) for _, head in samples]
    centre = fmean(mean for mean, _ in heads) - fmean(mean for mean, _ in bases)
    margin = z * sqrt(fsum(variance for _, variance in bases + heads)) / len(samples)
    observed = fmean(fmean(head) - fmean(base) for base, head in samples)
    low = max(-1.0, min(observed, centre - margin))
    high = min(1.0, max(observed, centre + margin))
    return observed, low, high


def _padded_mean(values: Sequence[float], padding: float) -> tuple[float, float]:
    """The mean and its variance, with a 0 and a 1 of this weight added to the values."""
    count = len(values) + 2 * padding
    mean = (fsum(values) + padding) / count
    mean_square = (fsum(value * value for value in values) + padding) / count
    return mean, (mean_square - mean * mean) / count
