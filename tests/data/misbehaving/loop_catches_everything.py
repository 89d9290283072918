import signal


def misbehave():
    for number in (signal.SIGTERM, signal.SIGUSR1, signal.SIGUSR2, signal.SIGXCPU):
        signal.signal(number, signal.SIG_IGN)
    while True:
        try:
            sum(range(1000))
        except BaseException:
            pass
