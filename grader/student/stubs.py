"""`ol start`: writes a module's stub into the student's folder."""

from collections.abc import Iterator
from pathlib import Path

from grader.course.model import SOURCE_ROOT, Module
from grader.errors import UsageError
from grader.student.backend import Backend


def start(backend: Backend, module: Module) -> Iterator[str]:
    """Write the stub and the course's public files, overwriting none. Yields what to say."""
    if _write_new(module.path, backend.stub(module)):
        yield f"Wrote {module.path}"
    else:
        yield f"{module.path} is there already, and was left as it is."
    public = backend.course.public_files.items()
    if [path for path, code in public if _write_new(f"{SOURCE_ROOT}/{path}", code)]:
        yield f"Wrote {SOURCE_ROOT}/_lib, which your code may import."


def _write_new(name: str, content: bytes) -> bool:
    path = Path(name)
    # The name may come from a server, so it must not lead out of the folder.
    if path.parts[0] != SOURCE_ROOT or ".." in path.parts:
        raise UsageError(f"{name[:200]!r} lies outside {SOURCE_ROOT}/.")
    if path.is_symlink() or path.exists():
        return False
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("xb") as file:
        file.write(content)
    return True
