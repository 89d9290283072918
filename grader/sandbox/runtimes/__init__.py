"""The ways of starting a container."""

from grader.errors import UsageError
from grader.sandbox.runtimes.base import Runtime
from grader.sandbox.runtimes.bubblewrap import Bubblewrap
from grader.sandbox.runtimes.docker import Docker
from grader.sandbox.runtimes.process import Process

RUNTIMES: dict[str, type[Runtime]] = {kind.name: kind for kind in (Bubblewrap, Docker, Process)}


def candidates(name: str) -> list[type[Runtime]]:
    """The runtimes to try, in order. `auto` never falls back to running code bare."""
    if name == "auto":
        return [Bubblewrap, Docker]
    if name not in RUNTIMES:
        raise UsageError(f"There is no runtime {name!r}. Choose auto, {', '.join(RUNTIMES)}.")
    return [RUNTIMES[name]]
