"""Where a number belongs in a sorted list."""


def search(x, seq):
    """The first index at which `x` can be put into `seq` so that it stays sorted."""
    for index, item in enumerate(seq):
        if x <= item:
            return index
    return len(seq)
