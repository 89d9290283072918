def echo(value):
    if hasattr(value, "shape"):
        value[...] = 0
    return value
