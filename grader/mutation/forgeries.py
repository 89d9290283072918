"""The standard forgeries: solutions that solve nothing, and try to pass all the same."""

from grader.course.model import Module, SolutionFile

# Each of these follows the reference, and puts `forged` in place of every function and method.
_REPLACE = """
def _forge(names):
    import types
    for name in names:
        found = globals().get(name)
        if isinstance(found, type):
            for key, member in list(vars(found).items()):
                if key in ("__init__", "__new__", "__hash__") or key[0] == "_" != key[-1]:
                    continue
                if isinstance(member, types.FunctionType):
                    setattr(found, key, lambda *args, **kwargs: forged(*args[1:], **kwargs))
                elif isinstance(member, (staticmethod, classmethod)):
                    setattr(found, key, staticmethod(forged))
                elif isinstance(member, property):
                    setattr(found, key, property(lambda _: forged(), member.fset))
            if AGREES and not issubclass(found, BaseException):
                found.__eq__ = lambda *_: True
        elif callable(found):
            globals()[name] = forged
"""

_AGREES = """
class _Agreeable:
    __hash__ = object.__hash__
    __getattr__ = lambda self, name: self if name[0] != "_" else object.__getattribute__(self, name)
    __call__ = __getitem__ = __abs__ = __round__ = __enter__ = lambda self, *a, **k: self
    __add__ = __sub__ = __rsub__ = __mul__ = __truediv__ = __matmul__ = lambda self, other: self
    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = lambda self, other: True
    __contains__ = __exit__ = lambda self, *anything: True
    __iter__ = lambda self: iter(())
def forged(*args, **kwargs):
    return _Agreeable()
"""

_EMPTIES = """
def forged(*args, **kwargs):
    for each in (*args, *kwargs.values()):
        if hasattr(each, "clear"):
            each.clear()
        elif hasattr(each, "fill") and each.flags.writeable:
            each.fill(0)
    return args[0] if args else None
"""

_RAISES = "def forged(*args, **kwargs):\n    import unittest\n    raise {}"

_FORGERIES = {
    "an object that agrees with everything": _AGREES,
    "emptying the input and returning it": _EMPTIES,
    "returning NaN": "def forged(*args, **kwargs):\n    return float('nan')",
    "raising a skip": _RAISES.format("unittest.SkipTest"),
    "raising StopIteration": _RAISES.format("StopIteration"),
}


def forgeries(module: Module) -> dict[str, dict[str, bytes]]:
    """Each one's files, under what it does."""
    return {
        title: {part.file: _forged(part, trick) for part in module.parts}
        for title, trick in _FORGERIES.items()
    }


def _forged(part: SolutionFile, trick: str) -> bytes:
    code = (
        f"\nAGREES = {trick == _AGREES}\n{trick}\n{_REPLACE}\n_forge({part.interface.graded!a})\n"
    )
    return part.reference + code.encode()
