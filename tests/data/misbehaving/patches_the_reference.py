import tinyllm.prob.rv


def misbehave():
    tinyllm.prob.rv.normal = print
