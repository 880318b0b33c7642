"""Tests whether a coding agent still follows its skills, rules and agent definitions."""

from skillcomply.errors import InputError, MeasurementError, SkillcomplyError

__version__ = "0.1.0"
__all__ = ["InputError", "MeasurementError", "SkillcomplyError", "__version__"]
