"""Simulated entrants. They test the benchmark, and say nothing of any real model."""

PREFIX = "simulated-"
OBEDIENT, CARELESS, JUDGE = (PREFIX + name for name in ("obedient", "careless", "judge"))
SLIPS_AT = f"{PREFIX}slips-at-"  # and a step's number
