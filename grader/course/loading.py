"""Makes a course of its files, and checks that its modules go together."""

import ast
import graphlib
import hashlib
import itertools
import re
from dataclasses import replace
from pathlib import Path

import msgspec

from grader.bundled import bundled
from grader.course.data import ReadData, pieces_of
from grader.course.files import CourseFiles, is_pointer, read_course, refuse_encoding
from grader.course.locks import INPUTS_LOCK, INPUTS_NEED, LOCKS, is_lock_for
from grader.course.manifests import CourseManifest
from grader.course.model import PUBLIC_FOLDER, SOURCE_ROOT, Course, Module
from grader.course.modules import ModuleLoader
from grader.errors import CourseError

MANIFEST = "reference/course.toml"

_Names = dict[str, object]
"""What each name in a student's folder stands for."""


def load_course(folder: Path | None = None) -> Course:
    """The course in `folder`, or the bundled one."""
    course = course_from(read_course(folder), folder or bundled())
    check_brief_encodings(course, folder or bundled())
    return course


def course_from(
    files: dict[str, bytes],
    folder: Path = Path(),
    is_draft: bool = False,
    read_data: ReadData | None = None,
) -> Course:
    """The course that these files make. Its data is in `folder`, unless `read_data` gives it.

    A draft's tests and generated mutants may still have to be found.
    """
    source = CourseFiles(files, folder)
    manifest = source.toml(MANIFEST, CourseManifest, optional=True)
    _check_locks(source, manifest)
    manifests = (name for name in source.under("reference") if name.endswith("/module.toml"))
    if not (ids := sorted(name.removesuffix("/module.toml") for name in manifests)):
        raise CourseError(f"{folder} is no course: it has no reference/*/module.toml.")
    lib = {n: c for n, c in source.under("reference/_lib").items() if not is_pointer(n)}
    concurrent = _concurrent_among(source, lib)
    modules = {key: ModuleLoader(source, key, manifest, is_draft).module(concurrent) for key in ids}
    _check_inputs_lock(source, modules)
    for required in manifest.milestones.values():
        source.check_known(MANIFEST, required, modules)

    names = {key: _names_in(module) for key, module in modules.items()}
    used = {file.path for module in modules.values() for file in module.data_files}
    files = {
        path: each for path, each in source.files.items() if path in used or not is_pointer(path)
    }
    course = Course(
        manifest,
        hashlib.sha256(msgspec.msgpack.encode(files)).hexdigest()[:8],
        _with_homes(_in_order(source, modules), names),
        {PUBLIC_FOLDER + name: code for name, code in lib.items()},
        files,
        read_data or (lambda file: pieces_of(folder / file.path)),
    )
    _check_neighbours(source, course, names)
    return course


def check_brief_encodings(course: Course, folder: Path) -> None:
    """This is no part of `course_from`, since a course that is already stored must still open."""
    for module in course.modules.values():
        content = course.files.get(module.brief_path, b"")
        try:
            # UTF-16 without its mark would pass for UTF-8, but for the zeros.
            content.replace(b"\0", b"\xff").decode()
        except UnicodeDecodeError as error:
            refuse_encoding(folder / module.brief_path, error)


def _check_locks(source: CourseFiles, manifest: CourseManifest) -> None:
    for key, path in LOCKS.items():
        named, lock = getattr(manifest, key), source.files.get(path)
        if (named or lock is not None) and not is_lock_for(lock or b"", named):
            problem = f"{source.folder / path} is not the lock for its {key}. Run `grader lock`"
            source.refuse(MANIFEST, problem, near=key)


def _check_inputs_lock(source: CourseFiles, modules: dict[str, Module]) -> None:
    has_lock = is_lock_for(source.files.get(INPUTS_LOCK, b""), INPUTS_NEED)
    for module in modules.values():
        if module.tests_on_inputs and not has_lock:
            problem = "generated inputs need Hypothesis. Run `grader lock`"
            source.refuse(f"reference/{module.id}/module.toml", problem, near="inputs")
    if INPUTS_LOCK in source.files and not has_lock:
        source.refuse(INPUTS_LOCK, "this is no lock of Hypothesis. Run `grader lock`")


def _concurrent_among(source: CourseFiles, lib: dict[str, bytes]) -> list[ast.Module]:
    """The files of `_lib` that may have a use for threads."""
    code = (name for name in lib if name.endswith(".py"))
    mention = [name for name in code if re.search(rb"thread|async|concurrent", lib[name])]
    return list(source.parsable("reference/_lib", mention).values())


def _in_order(source: CourseFiles, modules: dict[str, Module]) -> dict[str, Module]:
    needs = {module.id: module.manifest.needs for module in modules.values()}
    for module_id in modules:
        source.check_known(f"reference/{module_id}/module.toml", needs[module_id], modules)
    try:
        return {key: modules[key] for key in graphlib.TopologicalSorter(needs).static_order()}
    except graphlib.CycleError as error:
        cycle = error.args[1][::-1]
        path = f"reference/{cycle[0]}/module.toml"
        source.refuse(path, f"modules need each other: {' needs '.join(cycle)}", near="needs")


def _names_in(module: Module) -> _Names:
    found: _Names = {name: each.digest for name, each in module.public_data.items()}
    found |= module.given
    for part in module.parts:
        # Uploads go by a file's name, without its folders.
        found |= dict.fromkeys({part.file, part.name} - {"__init__.py"}, module.id)
    return {name.casefold(): content for name, content in found.items()}


def _with_homes(modules: dict[str, Module], names: dict[str, _Names]) -> dict[str, Module]:
    """Modules whose files could be taken for each other's get a folder each."""
    pairs = itertools.combinations(modules, 2)
    apart = {key for a, b in pairs if _clash(names[a], names[b]) for key in (a, b)}
    return modules | {key: replace(modules[key], home=f"{SOURCE_ROOT}/{key}") for key in apart}


def _clash(ours: _Names, theirs: _Names) -> str:
    """A name that stands for different files in two modules. Empty if there is none."""
    return min(
        (name for name in ours.keys() & theirs.keys() if ours[name] != theirs[name]), default=""
    )


def _check_neighbours(source: CourseFiles, course: Course, names: dict[str, _Names]) -> None:
    references = {
        part.reference: module.id
        for module in course.modules.values()
        for part in module.parts
        if part.functions and not module.is_in_a_kit
    }
    for module in course.modules.values():
        path, together = f"reference/{module.id}/module.toml", course.dependencies(module)
        for one, other in itertools.combinations([*together, module], 2):
            if name := _clash(names[one.id], names[other.id]):
                problem = (
                    f"{one.id} and {other.id} are graded together, and each has its own {name}"
                )
                source.refuse(path, problem, near="needs")
        for name, code in module.given.items():
            if owner := references.get(code):
                problem = f"it gives students {name}, the solution of {owner}. List that in `needs`"
                source.refuse(path, problem, near=name)
