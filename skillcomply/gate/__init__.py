"""The decision, from all trials, whether head is worse than base."""
