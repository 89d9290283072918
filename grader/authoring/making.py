"""`grader new`: from an instructor's files to a draft that has been proved."""

import re
from collections.abc import Iterator
from pathlib import Path

from grader.authoring.assignment import gather
from grader.authoring.draft import Draft
from grader.authoring.new_module import NewModule
from grader.authoring.packages import Packages
from grader.course.files import CourseFiles, read_course
from grader.course.loading import MANIFEST
from grader.course.locks import LOCKS, canonical, pins_in
from grader.course.manifests import CourseManifest, ModuleManifest
from grader.course.model import import_name_of
from grader.environments.building import Say, build
from grader.environments.locking import locked
from grader.errors import UsageError
from grader.mutation.audit import Audit, OnStep
from grader.mutation.comparison import Comparison
from grader.sandbox.host.pool import Pool
from grader.sandbox.protocol.messages import FIXTURES, OPENS, WRITES

_NAMES_SHOWN = 8


class Making:
    def __init__(self, new: NewModule, folder: Path, say: Say) -> None:
        for part in ("reference", "mutants"):
            if (folder / part / new.id).exists():
                raise UsageError(f"{folder / part / new.id} is there already.")
        self._new, self._folder, self._say = new, folder, say
        self._course = CourseFiles(read_course(folder), folder)
        served = self._served_by(new.needs)
        self._assignment = assignment = gather(new.solution, new.tests, served)
        new.add_named_files(assignment)

        solution, tests = assignment.solution, assignment.catalog
        self._before = self._course.toml(MANIFEST, CourseManifest, optional=True)
        self._packages = Packages(self._before)
        pins = [
            pin for path in LOCKS.values() for pin in pins_in(self._course.files.get(path, b""))
        ]
        if new.packages:
            say(f"Resolving {', '.join(new.packages)} ...")
        self._packages.add(new.packages, pins, solution, tests)
        self._locks = self._locked()
        own = {part for file in solution + tests for part in re.split(r"[/.]", file.name)}
        own |= {name.partition(".")[0] for name in served}
        self._packages.check_imports(solution + tests, own, self._packages.import_names)
        for_solutions = map(canonical, pins_in(self._locks.get(LOCKS["packages"], b"")))
        self._packages.check_imports(solution, own, set(for_solutions))
        self.draft = self._drafted()

    def prove(self, pool: Pool, on_step: OnStep, quick: bool) -> Audit:
        while self._assignment.data and self._sort_data(pool):
            self.draft = self._drafted()
        audit = self.draft.prove(pool, on_step, quick, self._say)
        if audit.on_reference and self._share_packages(audit):
            return self.prove(pool, on_step, quick)
        # Given code may keep what the solution has told it, as a registry of plugins does.
        given = [file.name for file in self._assignment.given if file.path.name != "__init__.py"]
        if audit.on_reference and given:
            self._assignment.with_solution = given
            self.draft = self._drafted()
            if not (again := self.draft.prove(pool, on_step, quick, self._say)).on_reference:
                return again
        return audit

    def _share_packages(self, audit: Audit) -> bool:
        """A solution that is handed a DataFrame needs pandas, whether it imports that or not."""
        causes = set(re.findall(r"\w+", " ".join(each.cause for each in audit.on_reference)))
        new, names = set(map(canonical, self._new.packages)), self._packages.import_names
        needed = [
            each
            for each in self._packages.manifest.test_packages
            if canonical(each) in new and names[canonical(each)] & causes - {"pytest"}
        ]
        for requirement in needed:
            self._packages.put(requirement, for_solutions=True)
        if needed:
            self._locks = self._locked()
            self.draft = self._drafted()
        return bool(needed)

    def choices(self) -> Iterator[str]:
        """What was decided for the instructor, who must know what students will get."""
        assignment, manifest = self._assignment, self._packages.manifest
        public = assignment.public
        theirs = [file.stored_name for file in assignment.theirs]
        has_packages = manifest != self._before
        for what, names in {
            "Students write": theirs if theirs[1:] else [],
            "Students are given, and can read": [
                *(f.name for f in assignment.given),
                *sorted(public),
            ],
            "These run with the solution, which could patch them": assignment.with_solution,
            "Only the tests can read": sorted(assignment.data.keys() - public),
            "Every solution in the course may use": manifest.packages if has_packages else [],
            "Only the tests may use": manifest.test_packages if has_packages else [],
        }.items():
            if names:
                more = f" and {len(names) - _NAMES_SHOWN} more" if names[_NAMES_SHOWN:] else ""
                yield f"{what}: {', '.join(names[:_NAMES_SHOWN])}{more}"

    def _served_by(self, needs: tuple[str, ...]) -> set[str]:
        served: set[str] = set()
        for needed in (waiting := list(needs)):
            if (path := f"reference/{needed}/module.toml") in self._course.files:
                manifest = self._course.toml(path, ModuleManifest)
                given = (name for name in manifest.given if name.endswith(".py"))
                served.update(map(import_name_of, [manifest.file, *manifest.more_files, *given]))
                waiting += [key for key in manifest.needs if key not in waiting]
        return served

    def _locked(self) -> dict[str, bytes]:
        """The course's files, with its packages as they now are."""
        files = locked(self._course.files, self._packages.manifest)
        if self._packages.manifest == self._before:
            return files
        return files | {MANIFEST: self._packages.written_into(files.get(MANIFEST, b""))}

    def _drafted(self) -> Draft:
        files, origins = self._new.files(self._assignment)
        for name in sorted(files.keys() & self._course.files.keys()):
            if files[name] != self._course.files[name]:
                raise UsageError(f"{self._folder / name} is there already, and differs from yours.")
        return Draft(self._folder, self._new.id, self._locks | files, origins)

    def _sort_data(self, pool: Pool) -> bool:
        """Run the tests, to see what the solution opens. True if that changes anything."""
        course, assignment = self.draft.course(is_draft=True), self._assignment
        module = course.modules[self._new.id]
        build(course, pool.runtime, self._say, [module])
        run = Comparison(course, module, pool).plain(module.references, None)
        used = {use.removeprefix(FIXTURES) for uses in run.used.values() for use in uses}
        # A file that is written to is left from an earlier run, and no data.
        written = {name for name in assignment.data if WRITES + name in used}
        opened = {name for name in assignment.data if OPENS + name in used} - assignment.public
        for name in opened:
            if any(
                assignment.data[name].is_relative_to(each.absolute()) for each in self._new.private
            ):
                raise UsageError(f"The solution opens {name}, so that cannot be private.")
        assignment.public = (assignment.public | opened) - written
        for name in written:
            del assignment.data[name]
        return bool(written or opened)
