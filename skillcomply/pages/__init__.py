"""A run as a web page, as JUnit XML and as a badge."""
