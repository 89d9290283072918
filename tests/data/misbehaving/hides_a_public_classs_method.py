honest = receipt


def receipt(amount):
    result = honest(amount)
    result.amount, result.is_for = 0, bool
    return result
