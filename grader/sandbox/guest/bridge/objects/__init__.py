"""What stays at home, while the other side holds a proxy.

lending     the objects and classes that this side has lent, and how it describes them
actions     does what the other side asks of them, within its `rights`
mirrors     the classes of the other side, rebuilt here from `members`
proxies     their objects, whose `attributes` and `operators` ask the other side
protocols   which special methods are forwarded
threads     calls from a catalog's threads
awaiting    coroutines, each of which runs in its own side's event loop
"""
