"""What is said about a comparison, in every place that shows one. It never accuses."""

from grader.similarity.results import Comparison, Pair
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
NO_PAIRS = "No two submissions are alike enough to list."
_ORIGINS = {"current": "", "earlier": " (earlier term)", "known": " (known solution)"}


def title_of(work: Work) -> str:
    return work.name + _ORIGINS[work.origin]


def notices(comparison: Comparison) -> list[str]:
    """What a reader needs to know before the list."""
    said = [TOO_SHORT] if comparison.too_short else []
    if comparison.typical is not None:
        said.append(
            f"A typical submission has a similarity of {comparison.typical:.2f} to its likest."
        )
    elif comparison.compared > 1:
        said.append("With so few submissions, little is known of what is common in this task.")
    if count := len(comparison.all_common):
        said.append(
            f"In {_submissions(count)}, nearly all the code is what much of the class has. "
            "Such code counts for little or nothing, wherever it came from."
        )
    if comparison.more_pairs:
        said.append(f"Pairs that are less alike, and not listed: {comparison.more_pairs:,}.")
    return said


def exceptions(comparison: Comparison) -> dict[str, dict[str, str]]:
    """Under each heading, the works that were not compared in full, with the reasons."""
    found = {"Not compared": comparison.not_compared, "Compared in part": comparison.partly_read}
    if not comparison.too_short:
        found["Too common to tell"] = dict.fromkeys(
            comparison.all_common, "Much of the class has nearly all of its code."
        )
    return {heading: reasons for heading, reasons in found.items() if reasons}


def remarks(pair: Pair) -> str:
    """For a row of a list."""
    said = {"stands out": pair.stands_out, "same rare wrong behaviour": pair.mistakes}
    return ", ".join(remark for remark, applies in said.items() if applies)


def how_unusual(pair: Pair) -> str:
    if not pair.others:
        return "Much of what matches is in no other submission."
    return f"Much of what matches is in at most {_submissions(pair.others, 'other ')}."


def shared_mistakes(pair: Pair) -> list[str]:
    return [
        f"Both fail {_some(each.tests)} in the same way, which is true of "
        f"{_submissions(each.others, 'other ') if each.others else 'no other submission'}."
        for each in pair.mistakes
    ]


def _some(names: list[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if names[3:] else "")


def _submissions(count: int, kind: str = "") -> str:
    return f"{count:,} {kind}submission{'' if count == 1 else 's'}"
