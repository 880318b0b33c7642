"""The base of the data that moves between stages."""

from pydantic import BaseModel, ConfigDict, ValidationError


class Frozen(BaseModel):
    # Unknown keys are errors: a misspelt constraint must not be dropped quietly.
    model_config = ConfigDict(frozen=True, extra="forbid", populate_by_name=True)


def explain(error: ValidationError, most: int = 5) -> str:
    """A validation failure in the words of the file's author."""
    problems = []
    for problem in error.errors()[:most]:
        where = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in problem["loc"])
        what = {
            "extra_forbidden": "unknown key",
            "missing": "is missing",
            "model_type": "should be a mapping of keys to values",
            "tuple_type": "should be a list",
        }.get(problem["type"], problem["msg"].removeprefix("Value error, "))
        problems.append(f"{where.lstrip('.')}: {what}" if where else what)
    return "; ".join(problems)
