"""The guards that a runner puts on itself before it runs a task's code. None can be undone.

libseccomp is loaded inside the container, whose processor may differ from the host's.
Its Python bindings look for the library by starting programs, which a container does not have.
"""

import _socket
import ctypes
import errno
import fcntl
import os
import resource
import signal
import termios

from ..protocol.messages import Concurrency, Confinement

# These allow no new process, thread, socket, pipe or memfd, and no signal to be sent.
# System calls that this processor does not have are passed over.
_ALLOWED = """
    read write readv writev pread64 pwrite64 lseek close dup dup2 dup3 ftruncate fsync
    open openat access faccessat faccessat2 stat lstat fstat newfstatat statx readlink readlinkat
    getdents64 getcwd chdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2
    symlink symlinkat umask chmod fchmod fchmodat utimensat listxattr llistxattr flistxattr
    fdatasync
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

# An event loop wakes itself through a pair of sockets or an eventfd, which can reach nothing else.
_FOR_THREADS = """
    set_robust_list rseq epoll_create1 epoll_ctl epoll_wait epoll_pwait poll ppoll select pselect6
    sendto recvfrom getsockname getpeername getsockopt shutdown eventfd2
""".split()
_FOR_PROCESSES = """
    fork vfork execve wait4 waitid pipe pipe2 close_range arch_prctl set_tid_address getppid
""".split()
_CLONE_THREAD = 0x10000
_CLONE_NAMESPACES = 0x7E020000
_SOCKET_KIND = 0xF

_ACTION_ALLOW = 0x7FFF0000
_ACTION_ERRNO = 0x00050000
_COMPARE_EQUAL = 4
_COMPARE_MASKED = 7
_PR_SET_PDEATHSIG = 1
_PR_SET_DUMPABLE = 4
_PR_SET_SECCOMP, _MODE_FILTER = 22, 2
_PR_SET_NO_NEW_PRIVS = 38
_MOST_INSTRUCTIONS, _INSTRUCTION_BYTES = 4096, 8

_libc = ctypes.CDLL(None)


class _Comparison(ctypes.Structure):
    _fields_ = (
        ("argument", ctypes.c_uint),
        ("operator", ctypes.c_int),
        ("value", ctypes.c_uint64),
        ("masked_value", ctypes.c_uint64),
    )


class _Program(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


def hide_from_children() -> None:
    """Close this process's memory and descriptors in /proc to others of its user."""
    _libc.prctl(_PR_SET_DUMPABLE, 0, 0, 0, 0)


def die_with_parent() -> None:
    _libc.prctl(_PR_SET_PDEATHSIG, int(signal.SIGKILL), 0, 0, 0)


class Lockdown:
    """The limits and the seccomp filter. The warden prepares them, and each runner applies them."""

    def __init__(self) -> None:
        self._filters: dict[Concurrency, bytes] = {}
        try:
            self._seccomp = ctypes.CDLL("libseccomp.so.2")
        except OSError:
            return
        self._seccomp.seccomp_init.restype = ctypes.c_void_p
        self._filters["none"] = self._compile("none")

    def _compile(self, concurrency: Concurrency) -> bytes:
        """libseccomp's own loading would do this again in each runner. Empty if it fails."""
        reading, writing = os.pipe()
        status = self._seccomp.seccomp_export_bpf(self._build(concurrency), writing)
        os.close(writing)
        program = os.read(reading, _MOST_INSTRUCTIONS * _INSTRUCTION_BYTES)
        os.close(reading)
        return b"" if status else program

    def _build(self, concurrency: Concurrency) -> ctypes.c_void_p:
        rules = ctypes.c_void_p(self._seccomp.seccomp_init(_ACTION_ERRNO | errno.EPERM))

        def add(call: str, only_if: _Comparison | None = None, action: int = _ACTION_ALLOW) -> None:
            number = self._seccomp.seccomp_syscall_resolve_name(call.encode())
            if number >= 0:
                count, comparisons = (1, ctypes.byref(only_if)) if only_if else (0, None)
                self._seccomp.seccomp_rule_add_array(rules, action, number, count, comparisons)

        for call in _ALLOWED:
            add(call)
        for call, argument, values in _ALLOWED_WITH:
            for value in values:
                add(call, _Comparison(argument, _COMPARE_EQUAL, value))
        if concurrency == "none":
            return rules
        for call in _FOR_THREADS + (_FOR_PROCESSES if concurrency == "processes" else []):
            add(call)
        thread = _CLONE_THREAD if concurrency == "threads" else 0
        add("clone", _Comparison(0, _COMPARE_MASKED, _CLONE_NAMESPACES | thread, thread))
        # A filter cannot read the flags of clone3. Told that there is none, libc uses clone.
        add("clone3", action=_ACTION_ERRNO | errno.ENOSYS)
        add("socketpair", _Comparison(1, _COMPARE_MASKED, _SOCKET_KIND, _socket.SOCK_STREAM))
        add("ioctl", _Comparison(1, _COMPARE_EQUAL, termios.FIONBIO))
        return rules

    def apply(self, confinement: Confinement, concurrency: Concurrency) -> None:
        is_counted = concurrency != "none" and confinement.counts_own_tasks
        for limit, value in (
            (resource.RLIMIT_AS, confinement.memory_bytes),
            (resource.RLIMIT_FSIZE, confinement.file_bytes),
            (resource.RLIMIT_NOFILE, confinement.open_files),
            (resource.RLIMIT_CORE, 0),
            # The count includes the warden and the runner.
            (resource.RLIMIT_NPROC, confinement.max_tasks + 2 if is_counted else None),
        ):
            if value is not None:
                resource.setrlimit(limit, (value, value))
        if confinement.seccomp == "off":
            return
        program = self._filters and (self._filters.get(concurrency) or self._compile(concurrency))
        if not (program and _load(program)) and confinement.seccomp == "required":
            raise OSError("the seccomp filter cannot be loaded: is libseccomp2 installed?")


def _load(instructions: bytes) -> bool:
    program = _Program(len(instructions) // _INSTRUCTION_BYTES, instructions)
    return not (
        _libc.prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
        or _libc.prctl(_PR_SET_SECCOMP, _MODE_FILTER, ctypes.byref(program), 0, 0)
    )
