"""Reaching the model, and paying for it."""
