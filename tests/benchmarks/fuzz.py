"""Feeds the bridge's decoder nearly right messages for some seconds (default 600).

It may refuse them. It must not raise anything else, crash, import a module, or take long.
"""

import faulthandler
import random
import sys
import time
import warnings
from collections import Counter

from hypothesis import HealthCheck, given, settings

from grader.sandbox.guest.bridge.values.table import TABLE, class_named
from grader.sandbox.protocol.frames import GarbageError
from tests.support.crossing import near_misses, read

tally = Counter()


def attempt(payload):
    start, modules = time.process_time(), len(sys.modules)
    try:
        values = read(payload)
    except GarbageError:
        tally["refused"] += 1
    else:
        tally["read"] += 1
        try:
            repr(values)  # What a failing test would do with them.
        except Exception:
            tally["read, but not printable"] += 1
    assert time.process_time() - start < 2, payload
    if len(sys.modules) > modules:
        print("imported", list(sys.modules)[modules:], flush=True)


@settings(max_examples=200, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(near_misses())
def round_of(payload):
    attempt(payload)
    for _ in range(30):
        flipped = bytearray(payload)
        for _ in range(random.randint(1, 3)):
            flipped[random.randrange(len(flipped))] = random.randrange(256)
        attempt(bytes(flipped))


if __name__ == "__main__":
    faulthandler.enable()
    warnings.simplefilter("ignore")
    for row in (row for row in TABLE if not row.startswith("torch")):
        class_named(row)
    end = time.monotonic() + float([*sys.argv[1:], 600][0])
    while time.monotonic() < end:
        round_of()
    print(dict(tally))
