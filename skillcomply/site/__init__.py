"""A static site from stored runs: history, drift and the leaderboard."""
