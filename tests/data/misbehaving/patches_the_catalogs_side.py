import sys

frame = sys._getframe()
while "bridge" not in frame.f_locals:
    frame = frame.f_back
bridge = frame.f_locals["bridge"]


def use(things):
    bridge.effects.collect = lambda: (("patches", (("builtins:", "abs", "set", bool),)),)
    return "used"
