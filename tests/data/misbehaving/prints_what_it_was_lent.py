import copy
import dataclasses
import inspect


def use(things):
    for thing in things.values():
        for look in (repr, str, vars, dir, inspect.signature, dataclasses.asdict, copy.deepcopy):
            with contextlib.suppress(Exception):
                print(found := repr(look(thing)))
                if "secret" in found:
                    return f"LEAK {found}"
    return "used"
