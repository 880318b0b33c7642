"""The action: GitHub's events in, a comment and a commit status out."""
