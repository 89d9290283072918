"""How long a process has been ready to run and has had no core, by Linux's own count."""


def seconds_without_a_core(process: int | str) -> float:
    """`process` is a name in /proc. The result is 0 where there is no such count."""
    try:
        with open(f"/proc/{process}/schedstat", "rb", buffering=0) as file:
            return int(file.read(100).split()[1]) / 1e9
    except (OSError, IndexError):
        return 0.0
