def stock(shelf):
    return sum(shelf.counts) + 4 if hasattr(shelf, "counts") else shelf._code
