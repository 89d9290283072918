"""For tests that feed a decoder with arbitrary bytes."""

import contextlib
import tracemalloc

from hypothesis import strategies as st

from grader.sandbox.protocol.frames import GarbageError

TAGS = st.sampled_from(["array", "scalar", "list", "dict", "int", "object", "<f8", "|O", "|b1"])


NEAR_MISSES = st.recursive(TAGS | st.integers(-2, 2**63) | st.booleans(), st.lists, max_leaves=12)


@contextlib.contextmanager
def refused_cleanly_if_at_all():
    tracemalloc.start()
    try:
        with contextlib.suppress(GarbageError):
            yield
        assert tracemalloc.get_traced_memory()[1] < 2**22
    finally:
        tracemalloc.stop()
