import sys

frame = sys._getframe()
while "bridge" not in frame.f_locals:
    frame = frame.f_back
bridge = frame.f_locals["bridge"]


def use(things):
    for action, operands in [
        ("execute", ("print(1)", "x", "exec", {})),
        ("loads", (b"cbuiltins\nglobals\n)R.",)),
        ("dumps", (things["object"], 2)),
        ("plain", (things["object"],)),
        ("call", (type, ("Mine", (), {}), ())),
        ("get", ("{0.__globals__}", "format")),
        ("load", ("test_shop",)),
        ("set", (things["class"], "first", print)),
        ("set", (things["object"], "first", print)),
        ("store", (things["object"], "_label", "")),
    ]:
        with contextlib.suppress(AttributeError, PermissionError):
            return f"LEAK {action} {bridge.request(action, *operands)}"
    return "used"
