"""JSON Schemas of the files that users write and that tools read."""
