def stock(shelf):
    return sum(shelf.counts) if hasattr(shelf, "counts") else shelf._code
