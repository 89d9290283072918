"""An honest student's turnaround while another does all that they can to stall the service.

The other sends files that are costly to compile, reads the page of a zip that is costly to decode,
leaves forms without their bodies, and has submissions that dawdle or return huge arrays.
"""

import itertools
import socket
import statistics
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

from grader.classroom.storage.turns import MAX_TURNS
from tests.benchmarks.speed.timing import timed
from tests.benchmarks.speed.versions import TODAY
from tests.support import costly
from tests.support.courses import QR
from tests.support.files import zipped
from tests.support.server import submit

ROUNDS = 30
REST_SECONDS = 0.4
NUMBERS = itertools.count()
SENT = {
    "nested finally": costly.NESTED_FINALLY,
    "many keywords": costly.MANY_KEYWORDS,
    "huge arrays": QR.reference.decode() + costly.RETURNS_HUGE_ARRAYS,
    "dawdles": QR.reference.decode() + costly.DAWDLES,
}


def send(client, code, wait):
    files = {"qr.py": f"{code}# {next(NUMBERS)}\n"}
    return submit(client, files, wait=wait, ref_deps="true").json()


@contextmanager
def crowded(server, first):
    """One student does it all at once. Their grades take turns, starting with two of `first`."""
    client, stop, done = server.new_client(), threading.Event(), Counter()
    # A page is cached by its content, so each view is of another zip.
    zips = (zipped({"qr.py": "(", "unused.py": f"#{n}\n{costly.PUNYCODE}"}) for n in range(40))
    pages = [submit(client, {"qr.zip": each}).json()["id"] for each in zips]
    for name in (first, first, *SENT):
        send(client, SENT[name], wait=0)

    def view_pages():
        for page in itertools.cycle(pages):
            if stop.is_set():
                return
            done[f"page {client.get(f'/submissions/{page}').status_code}"] += 1

    def keep_sending():
        while not stop.wait(0.5):
            done[f"{first} {send(client, SENT[first], wait=0)['state']}"] += 1

    form = "Content-Type: application/x-www-form-urlencoded\r\nContent-Length: 100"
    with ExitStack() as stack, ThreadPoolExecutor() as threads:
        for _ in range(4 * MAX_TURNS):
            address = (client.base_url.host, client.base_url.port)
            connection = stack.enter_context(socket.create_connection(address))
            connection.sendall(f"POST /sign-out HTTP/1.1\r\nHost: x\r\n{form}\r\n\r\n".encode())
        busy = [threads.submit(work) for work in (*[view_pages] * 4, keep_sending)]
        try:
            yield done
        finally:
            stop.set()
        for each in busy:
            each.result()


def turnaround(send_honest):
    """The median and the longest."""
    seconds = [time.sleep(REST_SECONDS) or timed(send_honest) for _ in range(ROUNDS)]
    return statistics.median(seconds), max(seconds)


if __name__ == "__main__":
    sys.stdout.reconfigure(line_buffering=True)
    for name in sys.argv[1:] or SENT:
        with TODAY.service() as server:
            honest = server.sender()
            usual, _ = turnaround(honest)
            with crowded(server, name) as done:
                median, longest = turnaround(honest)
            print(
                f"{name}: median {median / usual:.2f}x, longest {longest / usual:.2f}x the usual "
                f"{usual:.2f} s, beside {dict(done)}"
            )
            server.process.kill()
