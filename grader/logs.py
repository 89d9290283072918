"""The service's log: one JSON object a line, on standard error."""

import logging

from pythonjsonlogger.json import JsonFormatter


def log_as_json(only_trouble: bool = False) -> None:
    handler = logging.StreamHandler()
    names = {"levelname": "level", "name": "logger", "message": "event"}
    fields = " ".join(f"{{{name}}}" for name in names)
    handler.setFormatter(JsonFormatter(fields, style="{", rename_fields=names, timestamp="time"))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    logging.getLogger("grader").setLevel(logging.WARNING if only_trouble else logging.INFO)
    # DBOS adds a handler of its own to a logger that has none.
    logging.getLogger("dbos").addHandler(logging.NullHandler())
