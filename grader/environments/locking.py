"""Writes a course's locks."""

from pathlib import Path

from grader.course.files import CourseFiles, read_course
from grader.course.loading import MANIFEST
from grader.course.locks import LOCKS, head_for, is_lock_for, pins_in
from grader.course.manifests import CourseManifest
from grader.environments import installer


def relocked(folder: Path, upgrade: bool = False) -> dict[str, bytes]:
    source = CourseFiles(read_course(folder), folder)
    return locked(source.files, source.toml(MANIFEST, CourseManifest, optional=True), upgrade)


def locked(
    files: dict[str, bytes], manifest: CourseManifest, upgrade: bool = False
) -> dict[str, bytes]:
    """A course's files, with locks that fit its manifest. Versions stay, unless they cannot."""
    named = {LOCKS[key]: getattr(manifest, key) for key in LOCKS}
    others = {path: content for path, content in files.items() if path not in named}
    wanted = {path: names for path, names in named.items() if names}
    fit = all(is_lock_for(files.get(path, b""), wanted[path]) for path in wanted)
    if fit and wanted.keys() == files.keys() & named.keys() and not upgrade:
        return files
    everything = [*manifest.packages, *manifest.test_packages]
    for requirement in everything:
        installer.check_requirement(requirement)
    earlier = [] if upgrade else [pin for path in named for pin in pins_in(files.get(path, b""))]
    # Both sides must have the same versions, so all are resolved together first.
    both = installer.resolve(everything, earlier)
    ours = installer.resolve(manifest.packages, both) if manifest.test_packages else both
    pins = dict(zip(named, (ours, [pin for pin in both if pin not in ours]), strict=True))
    return others | {path: _text(wanted[path], pins[path]) for path in wanted}


def _text(requirements: tuple[str, ...], pins: list[str]) -> bytes:
    lines = [pin.replace(" --hash", " \\\n    --hash") for pin in pins]
    return "\n".join([head_for(requirements), *lines, ""]).encode()
