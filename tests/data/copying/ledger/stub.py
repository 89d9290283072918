"""Shared expenses. Amounts are whole cents."""


def format_cents(cents):
    """Given: 1205 as "12.05"."""
    sign = "-" if cents < 0 else ""
    whole, part = divmod(abs(cents), 100)
    return f"{sign}{whole}.{part:02d}"


def parse_cents(text):
    """1205 for "12.05", 1250 for "12.5" and 1200 for " 12 ". Anything else is a ValueError."""
    raise NotImplementedError


class Ledger:
    def __init__(self, people):
        """Raise ValueError if a name is there twice."""
        raise NotImplementedError

    def spend(self, payer, cents, among=None):
        """Split evenly among some people, or all. Spare cents go to the first in the alphabet.

        Raise KeyError for a stranger, and ValueError unless the amount is positive.
        """
        raise NotImplementedError

    def undo(self):
        """Forget the last expense. Raise IndexError if there is none."""
        raise NotImplementedError

    def balances(self):
        """For each person, what they paid less what they used."""
        raise NotImplementedError

    def settle(self):
        """Payments (debtor, creditor, cents) that even all out: largest debt to largest claim."""
        raise NotImplementedError

    def statement(self):
        """Sorted lines such as "Ada is owed 3.00", "Bo owes 3.00" and "Cy is even"."""
        raise NotImplementedError
