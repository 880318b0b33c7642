"""Labels from a model, each with a quote that is checked."""
