def stock(shelf):
    shelf.spare.clear()
    return sum(shelf.counts)
