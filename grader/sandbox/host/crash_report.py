"""What a student is told about a runner that crashed or was stopped."""

import re
import signal
from dataclasses import replace

from grader.sandbox.host.outcomes import Outcome
from grader.sandbox.protocol.messages import Exited, Task

# faulthandler's format: the innermost frame comes first.
_FRAME = re.compile(r'^  File "(.*)", line (\d{1,9}) in (.*)$', re.MULTILINE)
# A heading can follow a print that did not end its line. Python 3.14 adds the C stack.
_DUMP = re.compile(
    r"(Fatal Python error: .*|(Current thread.*|Thread 0x.*|Stack) \(most recent call first\):"
    r"|^Extension modules: .*|^  (File|Binary file) [\"'].*|^  (\.\.\.|Garbage-collecting)"
    r"|^  <(no Python|invalid|freed|truncated rest|cannot (get|determine)) [\w ]+>)$\n*",
    re.MULTILINE,
)
_CUT = re.compile(r"^.*\n\[\.\.\. cut \.\.\.\]\n(?P<after>.*\n*)", re.MULTILINE)


def cause_of_crash(exited: Exited) -> str:
    if exited.too_many_files:
        return "It made too many files in the scratch folder."
    if exited.code < 0:
        return f"Python was ended by a signal ({signal.strsignal(-exited.code)})."
    return f"Python exited with code {exited.code} before it gave an answer."


def with_stack_and_prints(outcome: Outcome, output: str, task: Task, suite_folder: str) -> Outcome:
    """Add where the student's code was and what it had printed, from the runner's last output."""
    own_files = {source.path for source in task.sources.values()}
    own_files.update(task.suite.files if task.suite else ())
    stack = ((path.removeprefix(suite_folder), *rest) for path, *rest in _FRAME.findall(output))
    frames = [frame for frame in stack if frame[0] in own_files][:10]
    message = outcome.message
    if frames:
        path, line, _ = frames[0]
        message += f" It was at line {line} of {path.rpartition('/')[2]}."
    traceback = "".join('  File "{}", line {}, in {}\n'.format(*frame) for frame in frames[::-1])
    return replace(
        outcome,
        message=message,
        traceback=traceback,
        frames=tuple(dict.fromkeys((path, int(line)) for path, line, _ in frames)),
        printed=_prints(output),
    )


def _prints(output: str) -> str:
    """A long output lacks its middle. If the cut fell in a dump, it left half lines of that."""
    cut = _CUT.search(output)
    if cut and _DUMP.match(output, cut.end()):
        head, tail = output[: cut.start()], output[cut.end() :]
        if any(line.end() == len(head) for line in _DUMP.finditer(head)):
            output = head + tail
        else:
            output = output[: cut.start("after")] + tail
    return _DUMP.sub("", output)
