"""The rows of speed.py. To add one, add a module here: its name is the row's.

Its docstring says what is measured. Its `measure(scratch, repeats)` gets an empty folder, and
yields a `harness.Figure` for each goal; it raises `harness.Unavailable` if it lacks a peer or data.
"""
