"""A calculator for + - * / ^, brackets, a leading minus and variables. Do not use eval."""

PRECEDENCE = {"+": 1, "-": 1, "*": 2, "/": 2, "^": 4}


class CalculatorError(Exception):
    pass


def pretty(number):
    """Given: 2.0 as "2", and 2.5 as "2.5"."""
    if number == int(number):
        return str(int(number))
    return f"{number:.6g}"


def tokenize(text):
    """A list of floats, names, operators and brackets. Raise CalculatorError for anything else."""
    raise NotImplementedError


def evaluate(text, variables=None):
    """The value. `^` groups from the right, and -2^2 is -4.

    Raise CalculatorError for bad syntax, an unknown name or a division by zero.
    """
    raise NotImplementedError


def run(script):
    """Run lines such as "x = 1 + 2" and "x * 2". Give the pretty value of each of the second kind.

    Blank lines and those that begin with # are skipped.
    """
    raise NotImplementedError
