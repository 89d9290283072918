"""A module as a first course has it: plain asserts and no mutant, with made-up solutions."""

import functools
import random
from pathlib import Path

import msgspec

MODULE = "digits"


class _Spelling(msgspec.Struct):
    code: str
    mistake: str = ""


class _Contents(msgspec.Struct):
    files: dict[str, str]
    mistakes: list[str]
    functions: dict[str, list[_Spelling]]


@functools.cache
def _contents() -> _Contents:
    return msgspec.toml.decode(Path(__file__).with_suffix(".toml").read_bytes(), type=_Contents)


def files() -> dict[str, bytes]:
    """To add to a course's."""
    return {f"reference/{MODULE}/{name}": text.encode() for name, text in _contents().files.items()}


def attempts(student: int) -> list[bytes]:
    """One with a mistake and, from every third student, a mended one."""
    mistakes, chance = _contents().mistakes, random.Random(student)

    def program(mistake: str) -> bytes:
        chosen = []
        for spellings in _contents().functions.values():
            wrong = [each for each in spellings if mistake and each.mistake == mistake]
            chosen.append(chance.choice(wrong or [each for each in spellings if not each.mistake]))
        return "\n\n".join(each.code for each in chosen).encode()

    first = program(mistakes[student % len(mistakes)])
    return [first] if student % 3 else [first, program("")]
