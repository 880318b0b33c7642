"""The times in logs."""

from datetime import UTC, datetime
from typing import Any


def moment(stamp: Any) -> datetime | None:
    """From ISO 8601 or from milliseconds."""
    try:
        if isinstance(stamp, str):
            found = datetime.fromisoformat(stamp)
            return found.astimezone(UTC) if found.tzinfo else found.replace(tzinfo=UTC)
        return datetime.fromtimestamp(stamp / 1000, UTC)
    except (TypeError, ValueError, OverflowError, OSError):
        return None
