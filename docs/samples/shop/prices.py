from rates import TAX_PERCENT


def gross(net):
    """The price in cents with tax, rounded down."""
    return net + net * TAX_PERCENT // 100
