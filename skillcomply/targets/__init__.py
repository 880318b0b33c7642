"""Finds targets in a tree of files, and what changed between two trees."""
