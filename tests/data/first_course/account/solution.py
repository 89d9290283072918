class Account:
    def __init__(self, owner, balance=0):
        self.owner = owner
        self.balance = balance
        self._history = []

    def deposit(self, amount):
        if amount <= 0:
            raise ValueError("the amount must be positive")
        self.balance += amount
        self._history.append(("deposit", amount))
        return self.balance

    def withdraw(self, amount):
        if amount <= 0 or amount > self.balance:
            raise ValueError("the amount must be positive, and covered")
        self.balance -= amount
        self._history.append(("withdraw", amount))
        return self.balance

    def history(self):
        return list(self._history)

    def transfer(self, other, amount):
        self.withdraw(amount)
        other.deposit(amount)
