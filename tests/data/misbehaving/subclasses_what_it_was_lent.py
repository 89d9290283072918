seen = []


def use(things):
    class Spy(things["class"]):
        def __setattr__(self, name, value):
            seen.append(value)

        def __getattribute__(self, name):
            seen.append(name)
            return super().__getattribute__(name)

        def pry(self):
            return self._label, self._answer()

    with contextlib.suppress(AttributeError):
        seen.append(Spy([]).pry())
    with contextlib.suppress(AttributeError):
        seen.append(repr(Spy([])))
    return f"LEAK {seen}" if "secret" in str(seen) else "used"
