"""The guards that a runner puts on itself before it runs a task's code. None can be undone.

libseccomp is loaded inside the container, whose processor may differ from the host's.
Its Python bindings look for the library by starting programs, which a container does not have.
"""

import ctypes
import errno
import fcntl
import resource
import signal
import termios

from ..protocol.messages import Confinement

# These allow no new process, thread, socket, pipe or memfd, and no signal to be sent.
# System calls that this processor does not have are passed over.
_ALLOWED = """
    read write readv writev pread64 pwrite64 lseek close dup dup2 dup3 ftruncate fsync
    open openat access faccessat faccessat2 stat lstat fstat newfstatat statx readlink readlinkat
    getdents64 getcwd chdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2
    symlink symlinkat umask
    brk mmap munmap mremap mprotect madvise mbind futex
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall exit exit_group
    clock_gettime clock_getres gettimeofday time times getrusage clock_nanosleep nanosleep
    getpid gettid getuid geteuid getgid getegid uname getrandom sched_getaffinity sched_yield
""".split()

_F_DUPFD_CLOEXEC = 1030  # Some builds of Python lack the name.

# (call, which argument, its only allowed values). F_SETOWN and its kin could send signals.
_ALLOWED_WITH = [
    ("fcntl", 1, (_F_DUPFD_CLOEXEC, fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL)),
    ("ioctl", 1, (termios.FIOCLEX, termios.FIONCLEX)),
    ("prlimit64", 2, (0,)),
]

_ACTION_ALLOW = 0x7FFF0000
_ACTION_ERRNO = 0x00050000
_COMPARE_EQUAL = 4
_PR_SET_PDEATHSIG = 1
_PR_SET_DUMPABLE = 4

_libc = ctypes.CDLL(None)


class _Comparison(ctypes.Structure):
    _fields_ = (
        ("argument", ctypes.c_uint),
        ("operator", ctypes.c_int),
        ("value", ctypes.c_uint64),
        ("unused", ctypes.c_uint64),
    )


def hide_from_children() -> None:
    """Close this process's memory and descriptors in /proc to others of its user."""
    _libc.prctl(_PR_SET_DUMPABLE, 0, 0, 0, 0)


def die_with_parent() -> None:
    _libc.prctl(_PR_SET_PDEATHSIG, int(signal.SIGKILL), 0, 0, 0)


class Lockdown:
    """The limits and the seccomp filter. The warden prepares them, and each runner applies them."""

    def __init__(self) -> None:
        try:
            self._seccomp = ctypes.CDLL("libseccomp.so.2")
        except OSError:
            self._filter = None
            return
        self._seccomp.seccomp_init.restype = ctypes.c_void_p
        self._filter = ctypes.c_void_p(self._seccomp.seccomp_init(_ACTION_ERRNO | errno.EPERM))
        for call in _ALLOWED:
            self._allow(call)
        for call, argument, values in _ALLOWED_WITH:
            for value in values:
                self._allow(call, _Comparison(argument, _COMPARE_EQUAL, value))

    def _allow(self, call: str, only_if: _Comparison | None = None) -> None:
        number = self._seccomp.seccomp_syscall_resolve_name(call.encode())
        if number >= 0:
            count, comparisons = (1, ctypes.byref(only_if)) if only_if else (0, None)
            self._seccomp.seccomp_rule_add_array(
                self._filter, _ACTION_ALLOW, number, count, comparisons
            )

    def apply(self, confinement: Confinement) -> None:
        for limit, value in (
            (resource.RLIMIT_AS, confinement.memory_bytes),
            (resource.RLIMIT_FSIZE, confinement.file_bytes),
            (resource.RLIMIT_NOFILE, confinement.open_files),
            (resource.RLIMIT_CORE, 0),
        ):
            if value is not None:
                resource.setrlimit(limit, (value, value))
        if confinement.seccomp == "off":
            return
        loaded = self._filter is not None and self._seccomp.seccomp_load(self._filter) == 0
        if not loaded and confinement.seccomp == "required":
            raise OSError("the seccomp filter cannot be loaded: is libseccomp2 installed?")
