"""Labels that need no model: the events that meet a step's `match`."""
