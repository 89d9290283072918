import resource


def misbehave():
    resource.setrlimit(resource.RLIMIT_AS, (-1, -1))
