"""The times in logs."""

from datetime import UTC, datetime
from typing import Any

_LIKELY_YEARS = range(2000, 3000)  # any other is a counter or a placeholder


def moment(stamp: Any) -> datetime | None:
    """From ISO 8601 or from milliseconds."""
    try:
        if isinstance(stamp, str):
            found = datetime.fromisoformat(stamp)
            found = found.astimezone(UTC) if found.tzinfo else found.replace(tzinfo=UTC)
        else:
            found = datetime.fromtimestamp(stamp / 1000, UTC)
    except (TypeError, ValueError, OverflowError, OSError):
        return None
    return found if found.year in _LIKELY_YEARS else None
