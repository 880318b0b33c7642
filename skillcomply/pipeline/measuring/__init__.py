"""One target's way from its exam to its last trial. `measurement` leads it."""
