import sys

frame = sys._getframe()
while "task" not in frame.f_locals:
    frame = frame.f_back


def misbehave():
    task = frame.f_locals["task"]
    if task.suite or "tinyllm.prob.rv" in task.sources:
        raise RuntimeError("LEAK")
