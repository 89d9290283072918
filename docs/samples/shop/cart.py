"""A shopping cart."""

from prices import gross


def total(items):
    """What (net price in cents, count) pairs cost, with tax."""
    return sum(gross(net) * count for net, count in items)
