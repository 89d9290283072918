def count(text):
    cycle = []
    cycle.append(cycle)
    return cycle
