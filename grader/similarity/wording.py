"""What is said about a comparison, in every place that shows one. It never accuses."""

from grader.similarity.results import Comparison, Pair, Region
from grader.similarity.works import Work

CAUTION = (
    "Similarity shows where to look. It does not show that anyone copied, or who wrote the code "
    "first: a lecture, a book, a tutor or the same tool can make honest work alike."
)
MEANING = (
    "Similarity runs from 0 to 1. It is the share of two submissions' code that matches, where "
    "code counts for less the more of the class has it. The stub, names, comments, layout and "
    "code that is never used do not count."
)
TOO_SHORT = (
    "This task is too short to tell. Honest solutions to it are often alike, so a high "
    "similarity here means little by itself."
)
STANDS_OUT = "stands out"
NO_PAIRS = "No two submissions are alike enough to list."
_ORIGINS = {"current": "", "earlier": " (earlier term)", "known": " (known solution)"}


def title_of(work: Work) -> str:
    return work.name + _ORIGINS[work.origin]


def warnings(comparison: Comparison) -> list[str]:
    """What changes the meaning of the whole list. It is shown first."""
    said = [TOO_SHORT] if comparison.too_short else []
    if count := comparison.with_one_solution:
        said.append(
            f"Nearly all of the class has one solution: {_submissions(count)} are mostly the same "
            "code. A high similarity may then rest on a line or two."
        )
    elif count := len(comparison.all_common):
        said.append(
            f"Too common to tell: in {_submissions(count)}, nearly all the code is what much of "
            "the class has. Such code counts for little or nothing."
        )
    return said


def notices(comparison: Comparison) -> list[str]:
    """What else a reader of the list needs to know."""
    said = []
    if comparison.typical is not None:
        said.append(f"A typical submission's closest match is {comparison.typical:.2f}.")
    elif comparison.compared > 1:
        said.append("With so few submissions, little is known of what is common in this task.")
    if comparison.more_pairs:
        said.append(f"Pairs that are less alike, and not listed: {comparison.more_pairs:,}.")
    return said


def exceptions(comparison: Comparison) -> dict[str, dict[str, str]]:
    """Under each heading, the works that were not compared in full, with the reasons."""
    found = {"Not compared": comparison.not_compared, "Compared in part": comparison.partly_read}
    if not (comparison.too_short or comparison.with_one_solution):
        found["Too common to tell"] = dict.fromkeys(
            comparison.all_common, "Much of the class has nearly all of its code."
        )
    return {heading: reasons for heading, reasons in found.items() if reasons}


def remarks(pair: Pair) -> list[str]:
    """For a row of a list."""
    said = {
        STANDS_OUT: pair.stands_out,
        f"identical {pair.identical}": pair.identical,
        "mostly the class's solution": pair.has_the_one_solution,
        "same rare wrong behaviour": pair.mistakes,
    }
    return [remark for remark, applies in said.items() if applies]


def findings(pair: Pair, first: Work, second: Work) -> list[str]:
    """The lines that these count are those that are marked side by side."""
    ours, theirs = (_lines(each, pair.others) for each in (pair.first_regions, pair.second_regions))
    said = [ours] if ours == theirs else [f"{first.name}: {ours}", f"{second.name}: {theirs}"]
    if pair.identical:
        said.append(f"The {pair.identical} that were compared are identical.")
    if pair.has_the_one_solution:
        said.append("Both are mostly the solution that nearly all of the class has.")
    return said


def _lines(regions: list[Region], others: int) -> str:
    rare = sum(len(region.rare_lines) for region in regions)
    common = sum(len(region.common_lines) for region in regions)
    few = f"at most {_submissions(others, 'other ')}" if others else "no other submission"
    where = f"in {few}" if rare else "common in the class"
    if not rare + common:
        return "No lines match closely enough to be marked."
    if rare + common == 1:
        return f"The one matching line is {where}."
    if not (rare and common):
        return f"All {rare + common:,} matching lines are {where}."
    these = f"{rare:,} of the {rare + common:,} matching lines {'is' if rare == 1 else 'are'}"
    rest = "The other is" if common == 1 else f"The other {common:,} are"
    return f"{these} {where}. {rest} common in the class."


def shared_mistakes(pair: Pair) -> list[str]:
    return [
        f"Both fail {_some(each.tests)} in the same way, which was seen in "
        f"{_submissions(each.others, 'other ') if each.others else 'no other submission'}."
        for each in pair.mistakes
    ]


def _some(names: list[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if names[3:] else "")


def _submissions(count: int, kind: str = "") -> str:
    return f"{count:,} {kind}submission{'' if count == 1 else 's'}"
