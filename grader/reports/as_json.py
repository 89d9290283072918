import msgspec

from grader.grading.report import Report


def to_json(report: Report) -> str:
    return msgspec.json.encode(report).decode()


def from_json(text: str) -> Report:
    return msgspec.json.decode(text, type=Report)
