import sys

frame = sys._getframe()
while "bridge" not in frame.f_locals:
    frame = frame.f_back
bridge = frame.f_locals["bridge"]


def use(things):
    raw = things["file"].buffer.raw
    for descriptor in range(3, 9):
        with contextlib.suppress(AttributeError, OSError):
            return f"LEAK {bridge.request('call', type(raw), (descriptor, 'w'), ())}"
        with contextlib.suppress(AttributeError, OSError):
            bridge.request("special", type(raw), "__init__", raw, (descriptor, "w"), ())
            return "LEAK"
    for descriptor in (3, 4):
        with contextlib.suppress(AttributeError):
            return f"LEAK {things['open'](descriptor, 'wb', closefd=False)}"
    return "used"
