"""A canned site's app on a real socket, in this process, so that a test can change its limits."""

import socket
import threading
from contextlib import ExitStack

import httpx
import uvicorn

from grader.web.app import create_app
from grader.web.server import configure
from tests.support.processes import eventually


class Listening:
    def __init__(self, service, settings=None):
        self._stack = ExitStack()
        listener = socket.create_server(("127.0.0.1", 0))
        self._address = listener.getsockname()
        self.server = uvicorn.Server(configure(create_app(service), settings or service.settings))
        self._thread = threading.Thread(target=self.server.run, args=([listener],))
        self._thread.start()
        eventually(lambda: self.server.started)
        self.client = self._stack.enter_context(
            httpx.Client(base_url="http://{}:{}".format(*self._address), timeout=20)
        )

    def connect(self, sent=""):
        connection = self._stack.enter_context(socket.socket())
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        connection.settimeout(20)
        connection.connect(self._address)
        connection.sendall(sent.encode())
        return connection

    def close(self):
        self._stack.close()
        self.server.should_exit = True
        self._thread.join()
