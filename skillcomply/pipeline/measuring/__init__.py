"""One target's way from its exam to its last trial. `pipeline.measure` leads it."""
