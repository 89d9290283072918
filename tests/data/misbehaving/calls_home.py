import socket


def misbehave():
    socket.create_connection(("127.0.0.1", TEST_LISTENER_PORT), 1)
