def apply(function, value):
    return function(value) if value == 1 else outer(function, value)


first = []


def outer(function, value):
    first.append(function)
    return first[0](value)
