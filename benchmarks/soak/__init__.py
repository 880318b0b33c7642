"""A long run with injected faults. `python -m benchmarks.soak` starts it."""
