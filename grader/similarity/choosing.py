"""Takes the code that is compared from a module, and from a student's files."""

import codecs
import re
from dataclasses import replace

from grader.course.model import Course, Module
from grader.course.stub import stubs
from grader.errors import InvalidSubmissionError
from grader.similarity.works import Code, Task
from grader.submission.choosing import belongs_to_course, choose_files, within_home
from grader.submission.file_names import import_name, is_code, is_notebook, stands_for
from grader.submission.limited import Limit, TooCostlyError, limited
from grader.submission.notebooks import read_notebook
from grader.submission.program import MAX_CODE_BYTES
from grader.submission.solution import missing_file
from grader.submission.uploads import File, check_source_size, unpack
from grader.text import source_text

_MAX_FILES = 50
_DECODING = Limit(cpu_seconds=1)
_IMPORT = re.compile(r"^[ \t]*+(?:from|import)[ \t].*", re.MULTILINE)


def task_of(course: Course, module: Module) -> Task:
    given = {name: code for name, code in module.given.items() if name.endswith(".py")}
    return Task(
        {name: _decoded(code) for name, code in (stubs(module) | given).items()},
        frozenset(name for part in module.parts for name in part.functions),
    )


def code_in(course: Course, module: Module, uploads: list[File]) -> Code:
    """The module's files and the helpers that they import. A failure becomes the `problem`."""
    try:
        files = within_home(course, module, unpack(uploads))
    except InvalidSubmissionError as invalid:
        return Code(problem=str(invalid))
    given = [name.rpartition("/")[2] for name in module.given]
    own = [
        file
        for file in files
        if is_code(file.name) and not any(stands_for(file.path.name, name) for name in given)
    ]
    try:
        chosen = list(choose_files(course, module, files, True, []).values())
    except InvalidSubmissionError as invalid:
        # Grading cannot choose among several candidates, but all of them can be compared.
        code = _read([file for file in own if not file.path.name.startswith("test_")], [])
        return code if code.files else replace(code, problem=str(invalid))
    if not chosen:
        return Code(problem=missing_file(module))
    helpers = [f for f in own if f not in chosen and not belongs_to_course(course, f)]
    return _read(chosen, helpers)


def _read(waiting: list[File], helpers: list[File]) -> Code:
    texts: dict[str, str] = {}
    problems: list[str] = []
    for count, file in enumerate(waiting):
        if count == _MAX_FILES or sum(map(len, texts.values())) > MAX_CODE_BYTES:
            problems.append(f"There is too much code: {file.name} and what follows were left out.")
            break
        try:
            texts[file.name] = text = _text_of(file, problems)
        except InvalidSubmissionError as invalid:
            problems.append(str(invalid))
            continue
        imported = set(re.findall(r"\w+", " ".join(_IMPORT.findall(text))))
        waiting += [each for each in helpers if import_name(each.path.name) in imported]
        helpers = [each for each in helpers if import_name(each.path.name) not in imported]
    return Code(texts, " ".join(problems[:5]))


def _text_of(file: File, problems: list[str]) -> str:
    if is_notebook(file.name):
        script = read_notebook(file)
        file = File(file.name, script.code)
        if cells := ", ".join(str(cell.number) for cell in script.broken[:10]):
            problems.append(f"{file.name}: cells with a syntax error were left out: {cells}.")
    check_source_size(file)
    try:
        text = limited(_DECODING, _decoded, file.content)
    except TooCostlyError as error:
        raise InvalidSubmissionError(f"{file.name} takes too long to decode.") from error
    if "\0" in text:
        raise InvalidSubmissionError(f"{file.name} is not text.")
    return text


def _decoded(content: bytes) -> str:
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        content = content.decode("utf-16", errors="replace").encode()
    try:
        text = source_text(content)
    except (SyntaxError, ValueError, LookupError):
        text = re.sub(r"\r\n?", "\n", content.decode("utf-8-sig", errors="replace"))
    return text.encode(errors="replace").decode()
