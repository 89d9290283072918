import pytest
from solution import Account


@pytest.fixture
def account():
    return Account("Ann", 100)


def test_new():
    account = Account("Bo")
    assert account.owner == "Bo"
    assert account.balance == 0
    assert Account("Cy", 7).balance == 7


def test_deposit(account):
    assert account.deposit(50) == 150
    assert account.balance == 150


def test_withdraw(account):
    assert account.withdraw(30) == 70
    assert account.withdraw(70) == 0


@pytest.mark.parametrize("amount", [0, -5])
def test_bad_deposit(account, amount):
    with pytest.raises(ValueError):
        account.deposit(amount)
    assert account.balance == 100


@pytest.mark.parametrize("amount", [0, -5, 101])
def test_bad_withdrawal(account, amount):
    """A refused withdrawal changes nothing."""
    with pytest.raises(ValueError):
        account.withdraw(amount)
    assert account.balance == 100
    assert account.history() == []


def test_history(account):
    account.deposit(5)
    account.withdraw(2)
    assert account.history() == [("deposit", 5), ("withdraw", 2)]


def test_history_is_a_copy(account):
    account.history().append("forged")
    assert account.history() == []


def test_transfer(account):
    other = Account("Bo")
    account.transfer(other, 40)
    assert account.balance == 60
    assert other.balance == 40
    assert other.history() == [("deposit", 40)]


def test_refused_transfer(account):
    other = Account("Bo")
    with pytest.raises(ValueError):
        account.transfer(other, 500)
    assert other.balance == 0
