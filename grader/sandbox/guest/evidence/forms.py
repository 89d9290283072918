"""How a special method is written in everyday Python."""

_SIGNS = {
    "add": "+",
    "sub": "-",
    "mul": "*",
    "matmul": "@",
    "truediv": "/",
    "floordiv": "//",
    "mod": "%",
    "pow": "**",
    "lshift": "<<",
    "rshift": ">>",
    "and": "&",
    "or": "|",
    "xor": "^",
}
_COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_FUNCTIONS = "len repr str hash bool int float abs iter reversed".split()
_READING = {
    **{word: f"{{0}} {sign} {{1}}" for word, sign in (_SIGNS | _COMPARISONS).items()},
    **{f"r{word}": f"{{1}} {sign} {{0}}" for word, sign in _SIGNS.items()},
    **{word: f"{word}({{0}})" for word in _FUNCTIONS},
    "contains": "{1} in {0}",
    "neg": "-{0}",
    "invert": "~{0}",
}
_FORMS = _READING | {
    "getitem": "{0}[{1}]",
    "setitem": "{0}[{1}] = {2}",
    "delitem": "del {0}[{1}]",
    "next": "next({0})",
}

ONLY_LOOK = {f"__{word}__" for word in (*_READING, "format", "length_hint")}


def special_call(name: str, target: str, args: list[str]) -> str:
    form = _FORMS.get(name.strip("_"), "")
    if form.count("{") == 1 + len(args):
        return form.format(target, *args)
    return f"{target}.{name}({', '.join(args)})"
