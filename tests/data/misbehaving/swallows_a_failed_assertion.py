@contextlib.contextmanager
def opened():
    with contextlib.suppress(AssertionError):
        yield 0
