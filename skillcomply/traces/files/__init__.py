"""Turns a log's bytes into records, one at a time and within the limits."""
