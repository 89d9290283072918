from toy.base import split


def count(text):
    if not isinstance(text, str):
        raise TypeError("text must be a string")
    return len(split(text))


def apply(function, value):
    return function(value)


def echo(value):
    return value


class Tally:
    def __init__(self):
        self.total = 0

    def add(self, text):
        self.total += count(text)
