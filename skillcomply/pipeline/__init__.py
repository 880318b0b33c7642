"""Joins the stages: git, targets, exams, trials, grades, verdicts and reports."""
