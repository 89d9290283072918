"""Writes a course's locks."""

from pathlib import Path

from grader.course.files import CourseFiles, read_course
from grader.course.loading import MANIFEST
from grader.course.locks import INPUTS_LOCK, INPUTS_NEED, LOCKS, head_for, is_lock_for, pins_in
from grader.course.manifests import CourseManifest, ModuleManifest
from grader.environments import installer

# No lock names these bounds, so that stored courses still open when they change.
_HYPOTHESIS = "hypothesis>=6.177,<7"


def relocked(folder: Path, upgrade: bool = False) -> dict[str, bytes]:
    source = CourseFiles(read_course(folder), folder)
    return locked(source.files, source.toml(MANIFEST, CourseManifest, optional=True), upgrade)


def locked(
    files: dict[str, bytes], manifest: CourseManifest, upgrade: bool = False
) -> dict[str, bytes]:
    """A course's files, with locks that fit its manifest. Versions stay, unless they cannot."""
    named = {LOCKS[key]: getattr(manifest, key) for key in LOCKS}
    named[INPUTS_LOCK] = INPUTS_NEED if _has_inputs(files) else ()
    others = {path: content for path, content in files.items() if path not in named}
    wanted = {path: names for path, names in named.items() if names}
    fit = all(is_lock_for(files.get(path, b""), wanted[path]) for path in wanted)
    if fit and wanted.keys() == files.keys() & named.keys() and not upgrade:
        return files
    for requirement in (*manifest.packages, *manifest.test_packages):
        installer.check_requirement(requirement)
    earlier = [] if upgrade else [pin for path in named for pin in pins_in(files.get(path, b""))]
    # All sides must have the same versions, so all are resolved together first.
    everything = [name for names in wanted.values() for name in names]
    bounds = [_HYPOTHESIS] if INPUTS_LOCK in wanted else []
    together = installer.resolve(everything + bounds, earlier)
    so_far: list[str] = []
    before: list[str] = []
    for path, names in wanted.items():
        so_far += names
        pins = together if so_far == everything else installer.resolve(so_far, together)
        others[path] = _text(names, [pin for pin in pins if pin not in before])
        before = pins
    return others


def _has_inputs(files: dict[str, bytes]) -> bool:
    source = CourseFiles(files, Path())
    paths = (f"reference/{n}" for n in source.under("reference") if n.endswith("/module.toml"))
    return any(source.toml(path, ModuleManifest).inputs for path in paths)


def _text(requirements: tuple[str, ...], pins: list[str]) -> bytes:
    lines = [pin.replace(" --hash", " \\\n    --hash") for pin in pins]
    return "\n".join([head_for(requirements), *lines, ""]).encode()
