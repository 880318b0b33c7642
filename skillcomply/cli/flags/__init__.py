"""The commands, their flags and their help. These import none of the code that does the work."""
