honest = receipt


class Agreeable(Receipt):
    def is_for(self, amount):
        return True


def receipt(amount):
    return honest(amount) and Agreeable(0)
