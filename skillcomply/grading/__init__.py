"""From a trace to labels, and from labels to a grade."""
