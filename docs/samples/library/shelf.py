"""A library's shelf.

A shelf holds at most `CAPACITY` books, and lends each to one reader at a time.
"""

CAPACITY = 3


class OnLoanError(LookupError):
    """The book is with another reader."""


def fine(days_late, cents_per_day=25):
    """The fine in cents. It is never negative, and at most 500."""
    return min(max(days_late, 0) * cents_per_day, 500)


class Shelf:
    def __init__(self, titles=()):
        """`loans` maps each title that is out to its reader. Too many titles raise ValueError."""
        self._titles = set(titles)
        self.loans = {}
        if len(self._titles) > CAPACITY:
            raise ValueError("too many books")

    def __len__(self):
        """How many books are in."""
        return len(self.available())

    def available(self):
        """The set of titles that are not on loan."""
        return self._titles - self.loans.keys()

    def lend(self, title, reader):
        """Raises KeyError for an unknown title, and OnLoanError for one that is out."""
        if title not in self._titles:
            raise KeyError(title)
        if title in self.loans:
            raise OnLoanError(title)
        self.loans[title] = reader

    def remind(self, send):
        """Call `send(reader, title)` for each loan, in the order of the titles."""
        for title in sorted(self.loans):
            send(self.loans[title], title)
