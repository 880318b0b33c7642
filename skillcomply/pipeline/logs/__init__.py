"""Grades the logs of real work, which no exam staged."""
