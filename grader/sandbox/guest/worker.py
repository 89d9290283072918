"""One job, in a fresh fork of the warden."""

import builtins
import contextlib
import contextvars
import faulthandler
import importlib.util
import os
import shutil
import signal
import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

import msgspec

from . import tripwires
from .bridge import Bridge
from .feedback import Feedback, refuse_input
from .frames import Channel, write_all
from .importer import Importer
from .lockdown import Lockdown
from .messages import Job, Ready
from .seeding import seed_everything

SuiteRunner = Callable[[Job, Path, Channel, Bridge, Feedback], None]

# Two signals, since faulthandler can pass one on only by sending it, which seccomp forbids.
SHOW_STACK, SHOW_PRINTS = signal.SIGUSR1, signal.SIGUSR2


def work(job: Job, channel: Channel, lockdown: Lockdown, run_suite: SuiteRunner | None) -> NoReturn:
    vars(builtins)["input"] = refuse_input
    faulthandler.register(SHOW_STACK, file=2)
    faulthandler.enable(file=2)

    def confine() -> None:
        # Until here, the two sides get ready on a core each.
        if job.core is not None:
            with contextlib.suppress(OSError):  # Docker may run on another machine.
                os.sched_setaffinity(0, {job.core})
        lockdown.apply(job.confinement)

    def do(job: Job, confine: Callable[[], None]) -> None:
        # No job inherits another's settings of NumPy, decimal or warnings.
        with warnings.catch_warnings():
            contextvars.Context().run(_do, job, channel, confine, run_suite)

    do(job, confine)
    while isinstance(following := channel.receive().message, Job):
        do(following, lambda: None)
    os._exit(0)


def _do(
    job: Job, channel: Channel, confine: Callable[[], None], run_suite: SuiteRunner | None
) -> None:
    """Returns only if the job stays."""
    suite_folder = _prepare_scratch(job)
    feedback = Feedback(job, f"{suite_folder}/")
    bridge = Bridge(channel, job, feedback, f"{suite_folder}/")
    sys.meta_path.insert(0, importer := Importer(job, bridge, feedback))
    signal.signal(SHOW_PRINTS, lambda *_: write_all(1, feedback.take()[0].encode()))
    seed_everything(job.seed)
    tripwires.lay(job, channel)
    confine()
    channel.send(Ready(job.nonce))

    if job.suite and run_suite:
        run_suite(job, suite_folder, channel, bridge, feedback)
    else:
        bridge.serve()
    if not job.stays:
        bridge.finish()
    _forget(importer, suite_folder)


def _forget(importer: Importer, suite_folder: Path) -> None:
    """So that the next job imports its own code, and the suite anew."""
    sys.meta_path.remove(importer)
    inside = f"{suite_folder}/"
    for name, module in list(sys.modules.items()):
        spec = getattr(module, "__spec__", None)
        if spec and (spec.loader is importer or str(spec.origin).startswith(inside)):
            del sys.modules[name]


def _prepare_scratch(job: Job) -> Path:
    """Leave nothing of earlier jobs but the course's suites, whose bytecode is worth keeping."""
    scratch = Path.cwd()
    for entry in scratch.iterdir():
        if entry.is_symlink() or not entry.is_dir():
            entry.unlink()
        elif not (job.trusted and entry.name.startswith("suite_")):
            shutil.rmtree(entry)
    files = job.suite.files if job.suite else {}
    folder = scratch / f"suite_{importlib.util.source_hash(msgspec.msgpack.encode(files)).hex()}"
    if not folder.exists():
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
    sys.dont_write_bytecode = not job.trusted
    return folder
