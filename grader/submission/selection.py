"""Chooses which of a student's files to send."""

from grader.course.model import Course, Module
from grader.errors import InvalidSubmissionError
from grader.submission.choosing import within_home
from grader.submission.file_names import stands_for
from grader.submission.own_tests import find_tests, may_be_tests
from grader.submission.solution import find_solution
from grader.submission.uploads import File, unpack


def files_needed(
    course: Course, module: Module, uploads: list[File], any_name: bool = True
) -> list[File]:
    """The files that grading would read, so that no others are sent. Empty without a solution."""
    files = unpack(uploads)
    modules = (module, *course.dependencies(module))
    names = [module.test_file_name, *(part.name for each in modules for part in each.parts)]
    try:
        if not (own := find_solution(course, module, files, any_name)):
            return []
        dependencies = (find_solution(course, each, files, False) for each in modules[1:])
        solutions, tests = [own, *filter(None, dependencies)], find_tests(course, module, files)
    except InvalidSubmissionError:
        return files  # Grading will name the cause, and may need any of the files for that.
    used = {file.content for each in solutions for file in each.uploads}
    used.update(source.code for source in (tests.sources.values() if tests else ()))
    ours = {file.name for each in modules for file in within_home(course, each, files)}
    return [
        file
        for file in files
        if file.name in ours
        if file.content in used
        or any(stands_for(file.path.name, name) for name in names)
        or may_be_tests(course, module, file)
    ]
