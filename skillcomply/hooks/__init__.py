"""Turns steps that the agent keeps ignoring into Claude Code hooks, and runs them."""
