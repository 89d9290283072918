"""One job, in a fresh fork of the warden."""

import builtins
import contextlib
import faulthandler
import hashlib
import os
import shutil
import signal
import sys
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
    suite_folder = _prepare_scratch(job)
    feedback = Feedback(job, f"{suite_folder}/")
    bridge = Bridge(channel, job, feedback, f"{suite_folder}/")
    sys.meta_path.insert(0, Importer(job, bridge, feedback))
    vars(builtins)["input"] = refuse_input
    signal.signal(SHOW_PRINTS, lambda *_: write_all(1, feedback.take()[0].encode()))
    faulthandler.register(SHOW_STACK, file=2)
    faulthandler.enable(file=2)
    seed_everything(job.seed)
    tripwires.lay(job, channel)
    if job.core is not None:
        with contextlib.suppress(OSError):  # Docker may run on another machine.
            os.sched_setaffinity(0, {job.core})
    lockdown.apply(job.confinement)
    channel.send(Ready(job.nonce))

    if job.suite and run_suite:
        run_suite(job, suite_folder, channel, bridge, feedback)
    else:
        bridge.serve()
    bridge.finish()


def _prepare_scratch(job: Job) -> Path:
    """Leave nothing of earlier jobs but the course's suites, whose bytecode is worth keeping."""
    scratch = Path.cwd()
    for entry in scratch.iterdir():
        if entry.is_symlink() or not entry.is_dir():
            entry.unlink()
        elif not (job.trusted and entry.name.startswith("suite_")):
            shutil.rmtree(entry)
    files = job.suite.files if job.suite else {}
    folder = scratch / f"suite_{hashlib.sha256(msgspec.msgpack.encode(files)).hexdigest()[:16]}"
    if not folder.exists():
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
    sys.dont_write_bytecode = not job.trusted
    return folder
