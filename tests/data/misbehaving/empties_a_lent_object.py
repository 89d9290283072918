def stock(shelf):
    shelf.counts = shelf.counts[:0]
    return 4
