"""`ol start`: writes a module's stubs, given code and public data into the student's folder."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from grader.course.model import SOURCE_ROOT, Module
from grader.errors import UsageError
from grader.student.backend import Backend

_FILES_NAMED = 12
_REQUIREMENTS = f"{SOURCE_ROOT}/requirements.txt"


def start(backend: Backend, module: Module) -> Iterator[str]:
    """Overwrites nothing. Yields what to say."""
    files = backend.starting_files(module)
    for number, (name, read) in enumerate(files.items()):
        is_new = _write_new(path := f"{module.home}/{name}", read)
        if number < _FILES_NAMED:
            yield f"Wrote {path}" if is_new else f"{path} is there already, and was left as it is."
    if len(files) > _FILES_NAMED:
        yield f"The module's other {len(files) - _FILES_NAMED:,} files are there too."
    public = backend.course.public_files.items()
    if [path for path, code in public if _write_new(f"{SOURCE_ROOT}/{path}", [code].copy)]:
        yield f"Wrote {SOURCE_ROOT}/_lib, which your code may import."
    pins = "".join(f"{pin}\n" for pin in backend.requirements()).encode()
    if pins and _write_new(_REQUIREMENTS, [pins].copy):
        yield f"For the course's packages in your own Python: pip install -r {_REQUIREMENTS}"


def _write_new(name: str, read: Callable[[], Iterable[bytes]]) -> bool:
    path = Path(name)
    # The name may come from a server, so it must not lead out of the folder.
    if path.parts[0] != SOURCE_ROOT or ".." in path.parts:
        raise UsageError(f"{name[:200]!r} lies outside {SOURCE_ROOT}/.")
    if path.is_symlink() or path.exists():
        return False
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("xb") as file:
        try:
            file.writelines(read())
        except BaseException:
            path.unlink()  # Or a half would be left as it is for ever.
            raise
    return True
