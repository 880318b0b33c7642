"""Looking after an installation: the checks of `doctor`, and what `clean` removes."""
