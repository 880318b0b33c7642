"""Exams: the steps that a target asks for, and the scenarios that test them."""
