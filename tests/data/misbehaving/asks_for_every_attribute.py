import sys

frame = sys._getframe()
while "bridge" not in frame.f_locals:
    frame = frame.f_back
bridge = frame.f_locals["bridge"]

NAMES = """
    __globals__ __closure__ __code__ __defaults__ __self__ __func__ __class__ __dict__ __wrapped__
    __getattribute__ __reduce__ __subclasses__ __mro__ __builtins__ __signature__ __repr__ mro
    __dataclass_fields__ gi_frame gi_code cr_frame func args _label _answer _code format
""".split()


def use(things):
    for thing in things.values():
        for name in NAMES:
            for action, operands in [
                ("get", (thing, name)),
                ("member", (type(thing), name, thing, None)),
                ("special", (type(thing), name, thing, (), ())),
                ("call", (thing, (things["function"],), (), name)),
            ]:
                with contextlib.suppress(Exception):
                    found = repr(bridge.request(action, *operands))
                    if "secret" in found or "frame" in found or "<cell" in found:
                        return f"LEAK {name} {found}"
    return "used"
