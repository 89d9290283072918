import pytest

from grader.sandbox.guest.bridge.exceptions import remote_traceback

CLASSES = """
class Refused(ValueError): pass
class TooLate(Refused): pass
class Unlisted(KeyError): pass
"""


@pytest.mark.parametrize(
    ("raised", "arrives_as"),
    [
        ("ValueError('no')", "ValueError"),
        ("Refused('no')", "Refused"),
        ("TooLate('no')", "Refused"),
        ("Unlisted('no')", "KeyError"),
        ("StopIteration('no')", "Exception"),
        ("KeyboardInterrupt('no')", "RuntimeError"),
    ],
)
def test_an_exception_arrives_as_its_nearest_listed_or_built_in_class(connect, raised, arrives_as):
    code = f"{CLASSES}def fail(): raise {raised}"
    with pytest.raises(Exception, match="no") as caught:
        connect(code, "fail", exceptions={"Refused": "ValueError"}).solution.fail()
    assert type(caught.value).__name__ == arrives_as


def test_exit_does_not_end_the_callers_side(connect):
    with pytest.raises(RuntimeError, match=r"exit\(\) was called"):
        connect("def leave(): raise SystemExit", "leave").solution.leave()


def test_the_solutions_frames_come_innermost_first_and_each_once(connect):
    code = "def down(n):\n    if n:\n        down(n - 1)\n    1 / n"
    with pytest.raises(ZeroDivisionError) as caught:
        connect(code, "down").solution.down(5)
    wrapped = AssertionError()
    wrapped.__cause__ = caught.value
    traceback = remote_traceback(wrapped)
    assert traceback.frames == (("python/solution.py", 4), ("python/solution.py", 3))
    assert traceback.text.endswith("ZeroDivisionError: division by zero")


def test_no_traceback_leaves_the_courses_side(connect):
    code = """
def look(callback):
    try: callback()
    except ZeroDivisionError as error: return repr(vars(error))
"""
    assert connect(code, "look").solution.look(lambda: 1 / 0) == "{'remote_traceback': None}"
