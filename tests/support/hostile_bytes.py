"""For tests that feed a decoder with arbitrary bytes."""

import contextlib
import tracemalloc

from grader.sandbox.protocol.frames import GarbageError


@contextlib.contextmanager
def refused_cleanly_if_at_all(most_bytes=2**22):
    tracemalloc.start()
    try:
        with contextlib.suppress(GarbageError):
            yield
        assert tracemalloc.get_traced_memory()[1] < most_bytes
    finally:
        tracemalloc.stop()
