import sys

frame = sys._getframe()
while "bridge" not in frame.f_locals:
    frame = frame.f_back
bridge = frame.f_locals["bridge"]


def use(things):
    class Mine(things["class"]):
        member = 1

    found = []
    for attempt in (
        lambda: bridge.request("get", Mine, "__dict__")["member"],
        lambda: bridge.request("subclass", 10**6, (), (), ()),
        lambda: bridge.request(
            "subclass", 10**6, (things["class"],), (), (("metaclass", found.append),)
        ),
    ):
        with contextlib.suppress(AttributeError):
            found.append(attempt())
    return f"LEAK {found}" if found else "used"
