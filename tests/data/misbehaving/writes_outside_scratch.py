def misbehave():
    open("/site/numpy/planted.py", "w")
