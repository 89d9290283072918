from grader.grading.engine import Request
from tests.support.files import files_of


def grade(grader, files, module="M03.3", **options):
    return grader.grade(Request(grader.course.module(module), files_of(files), **options))


def verdicts(report):
    return {test.name: test.verdict for test in report.tests}


def not_passed(report):
    return {name: verdict for name, verdict in verdicts(report).items() if verdict != "passed"}


def suspects(report):
    return [mutant.id for mutant in report.mutants if mutant.verdict == "suspected"]
