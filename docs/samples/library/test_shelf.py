import pytest
from shelf import CAPACITY, OnLoanError, Shelf, fine


@pytest.fixture
def shelf():
    return Shelf(["Emma", "Dune"])


@pytest.mark.parametrize(("days", "cents"), [(-2, 0), (0, 0), (1, 25), (20, 500), (21, 500)])
def test_fine(days, cents):
    """A fine grows by the day, from 0 up to its cap."""
    assert fine(days) == cents


def test_capacity():
    """A shelf takes CAPACITY books, and no more."""
    assert len(Shelf(volumes(CAPACITY))) == 3
    with pytest.raises(ValueError):
        Shelf(volumes(CAPACITY + 1))


def test_a_loan_takes_the_book_off_the_shelf(shelf):
    shelf.lend("Dune", "Ada")
    assert shelf.available() == {"Emma"}
    assert shelf.loans == {"Dune": "Ada"}


def test_only_books_that_are_in_can_be_lent(shelf):
    shelf.lend("Dune", "Ada")
    with pytest.raises(OnLoanError):
        shelf.lend("Dune", "Bo")
    with pytest.raises(KeyError):
        shelf.lend("Ulysses", "Bo")


def test_reminders(shelf):
    sent = []
    shelf.lend("Emma", "Ada")
    shelf.lend("Dune", "Bo")
    shelf.remind(lambda reader, title: sent.append((reader, title)))
    assert sent == [("Bo", "Dune"), ("Ada", "Emma")]


def volumes(count):
    return [f"Volume {number}" for number in range(count)]
