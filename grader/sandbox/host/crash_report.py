"""What a student is told about a runner that crashed or was stopped."""

import re
import signal
from dataclasses import replace

from grader.sandbox.host.outcomes import Outcome
from grader.sandbox.protocol.messages import Exited, Task

# faulthandler's format: the innermost frame comes first.
_FRAME = re.compile(r'^  File "(.*)", line (\d{1,9}) in (.*)$', re.MULTILINE)
_DUMP = re.compile(
    r'(Fatal Python error|Current thread|Stack \(|^  File "|^  \.\.\.|^Extension modules).*\n*',
    re.MULTILINE,
)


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
        printed=_DUMP.sub("", output),
    )
