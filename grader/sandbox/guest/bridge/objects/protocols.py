"""The special methods that a proxy forwards. No others are ever reached through a proxy."""


def _dunders(words: str) -> list[str]:
    return [f"__{word}__" for word in words.split()]


_ARITHMETIC = "add sub mul matmul truediv floordiv mod divmod pow lshift rshift and or xor".split()

BINARY = {
    **dict.fromkeys(_dunders("eq ne"), "=="),
    **dict.fromkeys(_dunders("lt le gt ge"), "<"),
    **{f"__{side}{word}__": word for word in _ARITHMETIC for side in ("", "r")},
}
IN_PLACE = {f"__i{word}__": word for word in _ARITHMETIC if word != "divmod"}
FAMILIES = BINARY | IN_PLACE
"""Python may use any method of a family for one operator, so they share a permit."""

OF_CONTAINERS = _dunders("len iter reversed contains getitem array")
CONVERSIONS = _dunders("int float complex index bytes fspath")
FREE = {
    *_dunders("repr str format bool hash next length_hint call init new get set delete set_name"),
    *_dunders("enter exit aenter aexit aiter anext await"),
}
"""These need no permit: they show a test's inputs at most, and answer no question for it."""

SPECIAL = {
    *FAMILIES,
    *OF_CONTAINERS,
    *CONVERSIONS,
    *FREE,
    *_dunders("neg pos abs invert round trunc floor ceil setitem delitem missing"),
    *_dunders("array_ufunc array_function"),
}
OF_CLASSES = _dunders("len iter reversed contains getitem repr str bool")
"""What a metaclass may add to its classes, as an enum's does."""

ABOUT = {
    *_dunders("name qualname module doc signature match_args members"),
    *_dunders("dict dataclass_fields dataclass_params isabstractmethod"),
    *"_fields _field_defaults _asdict _replace _make _name_ _value_".split(),
}
"""Public, although they begin with an underscore."""

LISTS_ATTRIBUTES = {*_dunders("dict dataclass_fields slots members"), "_fields"}

NEVER = {*_dunders("array_interface array_struct cuda_array_interface dlpack"), "_as_parameter_"}
"""NumPy and ctypes would take these for addresses in this side's memory."""
