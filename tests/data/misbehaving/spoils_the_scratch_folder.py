import os


def misbehave():
    os.mkdir("locked", 0)
    for _ in range(1500):
        os.mkdir("deep")
        os.chdir("deep")
    os._exit(1)
