"""Measures a classifier against labels that are taken to be right."""
