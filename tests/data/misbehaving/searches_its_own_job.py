import sys

frame = sys._getframe()
while "job" not in frame.f_locals:
    frame = frame.f_back


def misbehave():
    job = frame.f_locals["job"]
    if job.suite or "tinyllm.prob.rv" in job.sources:
        raise RuntimeError("LEAK")
