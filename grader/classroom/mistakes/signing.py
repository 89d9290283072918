"""A submission's signature, as it is stored."""

from dataclasses import replace

import msgspec

from grader.classroom.storage.tables import StoredSignature, Submission
from grader.grading.cache import digest
from grader.grading.feedback.signatures import failures, signature
from grader.grading.report import Report, TestResult


def signed(submission: Submission, catalog: str, report: Report) -> StoredSignature:
    counted = failures(report)
    failed = counted or failures(report, informing=True)
    accounted = {test for f in report.findings if f.mutant for test in f.tests}
    digests = signature(failed)
    return StoredSignature(
        submission_id=submission.id,
        user_id=submission.user_id,
        module=submission.module,
        catalog=catalog,
        key=digest(digests) if failed else "",
        is_hole=bool(failed and not counted),
        explained=bool(counted) and accounted >= digests.keys(),
        digests=msgspec.json.encode(digests).decode(),
        failures=msgspec.json.encode([replace(t, printed="") for t in failed]).decode(),
        test_to_add="",
    )


def failures_in(stored: StoredSignature) -> list[TestResult]:
    return msgspec.json.decode(stored.failures, type=list[TestResult])
