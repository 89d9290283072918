class Till:
    def __init__(self, code):
        self._code = code

    def opens_with(self, code):
        return code == self._code


class Receipt:
    def __init__(self, amount):
        self.amount = amount

    def is_for(self, amount):
        return self.amount == amount
