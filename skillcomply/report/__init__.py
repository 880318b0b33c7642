"""A result for people to read: the comment, the full report, and the terminal."""
