def echo(value):
    if hasattr(value, "shape"):
        return value
    raise StopIteration
