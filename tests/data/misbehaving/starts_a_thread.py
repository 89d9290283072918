import threading


def misbehave():
    threading.Thread(target=print).start()
