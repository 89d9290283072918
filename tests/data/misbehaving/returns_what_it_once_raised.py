class Both(Refused):
    def is_for(self, amount):
        return True


def receipt(amount, both=Both()):
    if amount < 0:
        raise both
    return both
