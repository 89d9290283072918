import select
from contextlib import closing

from grader.sandbox.host.container import Container
from grader.sandbox.host.guest_bundle import guest_bundle
from grader.sandbox.protocol.frames import pack
from grader.sandbox.protocol.messages import Up


def test_a_container_comes_up_while_the_host_does_nothing(any_pool, monkeypatch):
    launched = any_pool.runtime.launch()
    monkeypatch.setattr(any_pool.runtime, "launch", lambda _: launched)
    with closing(Container.launch(any_pool.runtime, with_pytest=False)):
        reports, said = launched.process.stderr, b""
        while pack(Up()) not in said:
            assert select.select([reports], [], [], 60)[0], "it still waits for its bundle"
            chunk = reports.read(4096)
            assert chunk, said
            said += chunk


def test_the_bundle_fits_the_largest_pipe_that_linux_gives_an_ordinary_user():
    assert len(guest_bundle()) + 1000 < 2**20
