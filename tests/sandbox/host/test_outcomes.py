"""What a runner says about itself is cut down before it is believed or stored."""

from grader.sandbox.host.crash_report import with_stack_and_prints
from grader.sandbox.host.outcomes import Outcome, Verdict, outcome_of
from grader.sandbox.protocol.messages import (
    MAX_FRAMES,
    Evidence,
    EvidenceMatrix,
    Finished,
    Source,
    Suite,
    Task,
    Traceback,
)

DUMP = """so far, so good
Current thread 0x00007f (most recent call first):
  File "/site/numpy/test_mine.py", line 9 in library
  File "python/mine.py", line 4 in inner
  File "/scratch/suites/one/test_mine.py", line 2 in test_it
  File "/site/_pytest/python.py", line 100 in call
"""


def test_frames_are_few_and_have_real_line_numbers():
    frames = (("a\x1b.py", 1), ("a.py", 0), ("a.py", 2**63), *[("a.py", 2)] * 100)
    kept = outcome_of(Finished(False, "", Traceback("", frames))).frames
    assert kept == (("a\ufffd.py", 1), *[("a.py", 2)] * (MAX_FRAMES - 3))


def test_one_matrix_that_is_too_large_leaves_all_as_text():
    def kept(*sides):
        matrices = tuple(EvidenceMatrix("actual", "A", [[0.0] * side]) for side in sides)
        finished = Finished(False, evidence=Evidence(matrices=matrices))
        return len(outcome_of(finished).evidence.matrices)

    assert (kept(8, 8), kept(8, 9), kept(*[1] * 21)) == (2, 0, 0)


def test_a_crash_is_placed_in_the_students_own_files():
    sources = {"mine": Source("python/mine.py", b"")}
    task = Task(0, False, sources, suite=Suite({"test_mine.py": b""}, ()))
    outcome = with_stack_and_prints(
        Outcome(Verdict.CRASHED, "It crashed."), DUMP, task, "/scratch/suites/one/"
    )
    assert outcome.message == "It crashed. It was at line 4 of mine.py."
    assert outcome.frames == (("python/mine.py", 4), ("test_mine.py", 2))
    assert outcome.printed == "so far, so good\n"
