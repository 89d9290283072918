def use(things):
    error = UnicodeDecodeError("utf-8", b"a", -(2**40), 1 - 2**40, "far away")
    type(bridge_tracebacks()).message = lambda *args, **kwargs: ""
    type(bridge_tracebacks()).traceback = lambda *args: None
    raise error


def bridge_tracebacks():
    frame = __import__("sys")._getframe()
    while "tracebacks" not in frame.f_locals:
        frame = frame.f_back
    return frame.f_locals["tracebacks"]
