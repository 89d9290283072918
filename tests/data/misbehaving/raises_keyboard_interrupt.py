def qr_householder(*_):
    raise KeyboardInterrupt


orthogonal_init = qr_householder
