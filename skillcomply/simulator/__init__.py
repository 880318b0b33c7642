"""A stand-in for the model, behind the demo and the tests. It shows the plumbing, and no more."""
