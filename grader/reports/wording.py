"""Sentences that the renderings share."""

from itertools import zip_longest

from grader.grading.percent import percent
from grader.grading.report import Failure, MutationScore, Report, Status, Table
from grader.sandbox.host.outcomes import Verdict

MAX_FINDINGS = 5
_CHARS_BESIDE_A_DIFF = 300


def headline(report: Report) -> str:
    has_score = report.tests and report.status != Status.BLOCKED
    return f"{tally(report)}, score {percent(report.score)}" if has_score else tally(report)


def tally(report: Report) -> str:
    """The headline without its score."""
    start = f"{report.status} {report.module}"
    if report.status == Status.BLOCKED:
        return f"{start} needs {report.needs}"
    if not report.tests:
        return start
    passed = sum(test.verdict == Verdict.PASSED for test in report.counting_tests)
    tests = "visible tests" if report.hidden_tests else "tests"
    assisted = " (assisted)" if report.assisted else ""
    return f"{start}{assisted}: {passed} of {len(report.counting_tests)} {tests} passed"


def dependency_lines(report: Report) -> list[str]:
    """What became of each dependency that is not simply the student's own."""
    lines = []
    for used in report.dependencies:
        state = f"is failing. {used.detail}" if used.detail else "is missing."
        if used.closed and not used.detail:
            state = "has no pass of its own. Its rules let no file sent with another module count."
        if used.source == "none":
            lines.append(f"{used.module} ({used.file}) {state}")
        elif used.source == "reference":
            lines.append(f"The reference stood in for {used.module}, since {used.file} {state}")
        elif used.source == "stored":
            lines.append(f"{used.module} ({used.file}) is the one that passed earlier.")
    return lines


def remarks(report: Report) -> list[str]:
    """The lines that stand between the headline and the findings."""
    lines = [report.message, *dependency_lines(report)]
    if report.blocked_on:
        lines.append("Pass that first, or add --ref-deps to go on with the reference.")
    lines.append(where_to_look(report))
    aside = notes(report)
    if report.figures:
        drawn = count(len(report.figures), "figure")
        aside.append(f"the report has {drawn} of yours, on the site or in .ol/figures.")
    if report.runtime == "process":
        aside.append("this ran without a container (process).")
    return [*filter(None, lines), *(f"Note: {note}" for note in aside)]


def where_to_look(report: Report) -> str:
    if not (at := report.line_to_look_at):
        return ""
    place = f"line {at.line} of {f'cell {at.cell} in ' if at.cell else ''}{at.file}"
    return f"Look at {place}: one small change there makes every test that you can see pass."


def notes(report: Report) -> list[str]:
    notes = [*report.notes]
    for test in report.skipped[:MAX_FINDINGS]:
        reason = f" ({test.reason})" if test.reason else ""
        notes.append(f"{test.name} is skipped or may fail{reason}, and carries no points.")
    if (more := len(report.skipped) - MAX_FINDINGS) > 0:
        notes.append(f"the same holds for {count(more, 'more test')}.")
    if shared := sum(test.shared for test in report.tests):
        notes.append(
            f"{count(shared, 'test')} ran in the same container as this code, which could read "
            "such a test or forge its verdict."
        )
    return notes


def evidence(failure: Failure) -> list[tuple[str, str]]:
    tables = {table.role: _table_text(table) for table in failure.tables}
    values = {} if shows_only_the_diff(failure) else vars(failure) | tables
    blocks = {
        "Only after other calls" if failure.slip == "state" else "Try it": failure.code,
        "Expected": values.get("expected", ""),
        "Actual": values.get("actual", ""),
        "Difference (- expected, + actual)": failure.diff,
        "Traceback": failure.traceback,
        "Your code printed": failure.printed,
    }
    return [(label, block.rstrip()) for label, block in blocks.items() if block.strip()]


def shows_only_the_diff(failure: Failure) -> bool:
    return bool(failure.diff) and len(failure.expected + failure.actual) > _CHARS_BESIDE_A_DIFF


def _table_text(table: Table) -> str:
    widths = [max(map(len, column)) for column in zip_longest(*table.rows, fillvalue="")]
    lines = ("  ".join(map(str.rjust, row, widths)) for row in table.rows)
    return "\n".join([*lines, table.name])


def about_the_test(failure: Failure) -> str:
    return failure.description and f"The test: {failure.description}"


def mutation_lines(score: MutationScore) -> list[str]:
    """A title, then a line for each mutant and for each test that was set aside."""
    lines = [f"Your tests kill {score.killed} of {count(score.total, 'mutant')}", score.message]
    for mutant in score.mutants if score.tests else ():
        detail = f"by {', '.join(mutant.killed_by)}" if mutant.killed_by else mutant.nudge
        lines.append(f"{mutant.id} {mutant.verdict}: {detail}")
    lines += [f"{test.name} was set aside. {test.reason}" for test in score.set_aside]
    return list(filter(None, lines))


def count(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"
