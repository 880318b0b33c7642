"""Splits a shell call into simple commands, and works out what each did."""
