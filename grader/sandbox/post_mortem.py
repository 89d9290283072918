"""What can be told about a worker that did not finish."""

import re
import signal
from dataclasses import replace

from grader.sandbox.guest.messages import Exited, Job
from grader.sandbox.outcomes import Outcome

# faulthandler's format: the innermost frame comes first.
_FRAME = re.compile(r'^  File "(?:.*/suite_\w+/)?(.*)", line (\d+) in (.*)$', re.MULTILINE)
_DUMP = re.compile(
    r'(Fatal Python error|Current thread|Stack \(|^  File "|^  \.\.\.|^Extension modules).*\n*',
    re.MULTILINE,
)


def cause_of_death(exited: Exited) -> str:
    if exited.too_many_files:
        return "It made too many files in the scratch folder."
    if exited.code < 0:
        return f"Python was ended by a signal ({signal.strsignal(-exited.code)})."
    return f"Python exited with code {exited.code} before it gave an answer."


def with_last_words(outcome: Outcome, output: str, job: Job) -> Outcome:
    """Add where the student's code was, and what it had printed."""
    own_files = {source.path for source in job.sources.values()}
    own_files.update(job.suite.files if job.suite else ())
    frames = [frame for frame in _FRAME.findall(output) if frame[0] in own_files][:10]
    message = outcome.message
    if frames:
        path, line, _ = frames[0]
        message += f" It was at line {line} of {path.rpartition('/')[2]}."
    traceback = "".join('  File "{}", line {}, in {}\n'.format(*frame) for frame in frames[::-1])
    return replace(outcome, message=message, traceback=traceback, printed=_DUMP.sub("", output))
