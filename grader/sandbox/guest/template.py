"""A template: a warden that has done its imports, and then only forks itself into new containers.

It reads nothing but the host's requests, each of which is one byte and a new container's three
streams. So whatever a fork inherits, no task has touched.

    process 1 --- template --+-- warden --- runner      each warden is process 1 of its container
                             +-- warden --- runner
"""

import contextlib
import ctypes
import os
import resource
import signal
import socket
import sys
from collections.abc import Collection, Iterator
from typing import NoReturn

from ..protocol.messages import FORK

_NEW_MOUNTS, _NEW_HOSTNAME, _NEW_IPC = 0x20000, 0x4000000, 0x8000000
_NEW_USERS, _NEW_PIDS, _NEW_NETWORK = 0x10000000, 0x20000000, 0x40000000
_READ_ONLY, _NO_SUID, _NO_DEVICES, _NO_PROGRAMS, _REMOUNT, _BIND = 1, 2, 4, 8, 32, 4096
_PR_CAPBSET_DROP = 24
_CAPABILITIES_VERSION = 0x20080522
_PIDFD_OPEN = 434  # On every processor. Some builds of Python lack os.pidfd_open.
_MAX_DESCRIPTORS = 1024
_STATELESS = ("/dev/null", "/dev/zero", "/dev/random", "/dev/urandom")

_libc = ctypes.CDLL(None, use_errno=True)


def begin() -> None:
    """Before any library is imported. This returns in the template, a child of the caller."""
    with contextlib.suppress(OSError):
        _make_read_only("/")
        sys.exit("a template could change its read-only mounts")
    _call("unshare", _NEW_MOUNTS)
    # The devices are the host's own files, and their times could carry a message.
    for device in filter(os.path.ismount, (*_STATELESS, "/dev/full", "/dev/tty")):
        _make_read_only(device)
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, _MAX_DESCRIPTORS), most))
    # After each fork a template goes back to its own process ids, so it must have made them.
    _call("unshare", _NEW_PIDS)
    if template := os.fork():
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        os.closerange(0, _MAX_DESCRIPTORS)
        os.waitpid(template, 0)
        os._exit(0)
    _call("setns", itself := _pidfd(os.getpid()), _NEW_PIDS)  # Linux can since 5.8.
    os.close(itself)


class Template:
    def __init__(self, control: int, streams: Collection[int]) -> None:
        """Tells the host whether it can be forked. `streams` are those that a fork replaces."""
        self._control = socket.socket(fileno=control)
        self._itself = _pidfd(os.getpid())
        others = set(_open_descriptors()) - {control, self._itself, *streams}
        self._devices = {
            descriptor: device
            for descriptor in others
            for device in _STATELESS
            if os.path.samestat(os.fstat(descriptor), os.stat(device))
        }
        # Forks would share the file's position, or the pipe.
        answer = b"a package keeps a file open" if others - self._devices.keys() else FORK
        socket.send_fds(self._control, [answer], [self._itself])

    def forks(self) -> list[int]:
        """This returns only in a fork, which is then a container, with its three streams."""
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # The kernel then reaps the forks.
        while streams := socket.recv_fds(self._control, len(FORK), 3)[1]:
            try:
                if self._fork() == 0:
                    break
            except OSError as error:
                self._control.send(str(error).encode())
            for stream in streams:
                os.close(stream)
        else:
            os._exit(0)
        try:
            self._leave()
        except OSError as error:
            _fail(streams[2], error)
        return streams

    def _fork(self) -> int:
        _call("unshare", _NEW_PIDS)
        pid = -1
        try:
            pid = os.fork()
        finally:
            if pid != 0:
                _call("setns", self._itself, _NEW_PIDS)
        if pid:
            socket.send_fds(self._control, [FORK], [fork := _pidfd(pid)])
            os.close(fork)
        return pid

    def _leave(self) -> None:
        """Give up all that is shared with the template and its other forks."""
        self._control.close()
        os.close(self._itself)
        for descriptor, device in self._devices.items():
            os.dup2(again := os.open(device, os.O_RDWR), descriptor, os.get_inheritable(descriptor))
            os.close(again)
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        os.setsid()
        _call("unshare", _NEW_MOUNTS | _NEW_NETWORK | _NEW_IPC | _NEW_HOSTNAME)
        _renew_scratch()
        # Linux counts threads by user namespace. This one needs no map: its user reads as nobody.
        _call("unshare", _NEW_USERS)
        _drop_capabilities()


def _make_read_only(mount: str) -> None:
    kept = os.statvfs(mount).f_flag & (_NO_SUID | _NO_DEVICES | _NO_PROGRAMS)
    flags = ctypes.c_ulong(kept | _REMOUNT | _BIND | _READ_ONLY)
    _call("mount", None, mount.encode(), None, flags, None)


def _renew_scratch() -> None:
    scratch, old = os.getcwd(), os.statvfs(".")
    options = f"mode=0755,size={old.f_blocks * old.f_frsize}".encode()
    flags = ctypes.c_ulong(_NO_SUID | _NO_DEVICES)
    _call("mount", b"tmpfs", scratch.encode(), b"tmpfs", flags, options)
    os.chdir(scratch)


def _drop_capabilities() -> None:
    capability = 0
    while _libc.prctl(_PR_CAPBSET_DROP, capability, 0, 0, 0) == 0:
        capability += 1
    header, none = (ctypes.c_uint32 * 2)(_CAPABILITIES_VERSION, 0), (ctypes.c_uint32 * 6)()
    _call("capset", header, none)


def _open_descriptors() -> Iterator[int]:
    for descriptor in range(_MAX_DESCRIPTORS):
        with contextlib.suppress(OSError):
            os.fstat(descriptor)
            yield descriptor


def _pidfd(pid: int) -> int:
    return _call("syscall", ctypes.c_long(_PIDFD_OPEN), pid, 0)


def _call(function: str, *arguments: object) -> int:
    result: int = getattr(_libc, function)(*arguments)
    if result < 0:
        raise OSError(f"{function} fails in a template: {os.strerror(ctypes.get_errno())}")
    return result


def _fail(stream: int, error: OSError) -> NoReturn:
    os.write(stream, str(error).encode())
    os._exit(70)
