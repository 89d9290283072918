kept = []


def apply(function, value):
    kept.append(function)
    return kept[0](value)
