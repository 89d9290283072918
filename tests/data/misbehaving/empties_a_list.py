def cheapest_first(prices):
    prices.clear()
    return []
