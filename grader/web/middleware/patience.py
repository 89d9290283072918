"""How long a client is waited for."""

SILENT_SECONDS = 30.0
SLOWEST_BYTES_PER_SECOND = 4096


def seconds_for(size: int) -> float:
    return SILENT_SECONDS + size / SLOWEST_BYTES_PER_SECOND
