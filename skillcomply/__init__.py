"""Tests whether a coding agent still follows its skills, rules and agent definitions."""
