"""One reader for each format of log. `traces.read` chooses among them."""
