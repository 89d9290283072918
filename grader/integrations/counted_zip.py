"""A module's counted submissions, as a zip that `grader batch` reads.

It has Gradescope's metadata file, since of the batch's layouts only that one can name a whole team.
With it, no name of a person or a file has a say in how the zip is read.
"""

import re
import unicodedata
import zipfile
from collections import defaultdict
from datetime import datetime
from typing import IO

import yaml
from sqlalchemy import select

from grader.classroom.accounts.actor import Actor
from grader.classroom.analytics.sections import in_section
from grader.classroom.storage.tables import Standing, Submission, SubmittedFile, User
from grader.course.model import Module
from grader.errors import NotFoundError
from grader.integrations.downloads.gradescope import METADATA
from grader.submission.uploads import is_litter, tidy_name

_FILES_AT_ONCE = 2  # Each may be a notebook of 64 MiB.
_LONGEST_NAME_BYTES = 200
_README = """\
Each folder holds a submission to {module} that counts for a grade, as it was sent.
{metadata} says for whom. A student for whom none counts has no folder.

    grader batch {module} THIS.zip{options}

That gives the tests' score on the batch's own random inputs, without marks, lateness or overrides.
"""
_ABOUT_DEPENDENCIES = """
{module} needs {needs}. Where a student did not send that too, the site took their earlier pass,
which is not here. --ref-deps lets the reference stand in, and the batch then calls the work
assisted. Without it, such work is BLOCKED.
"""


def write_counted(file: IO[bytes], staff: Actor, module: Module, section: str = "") -> int:
    """Returns how many submissions it holds."""
    owners, times = _counted(staff, module, section)
    if not owners:
        whom = "anyone in this section" if section else "anyone"
        raise NotFoundError(f"No submission to {module.id} counts for {whom} yet.")
    folders = {key: _folder_name(key, people) for key, people in owners.items()}
    taken = defaultdict[str, _Paths](_Paths)
    f = SubmittedFile
    files = select(f.submission_id, f.name, f.content).where(f.submission_id.in_(owners))
    files = files.order_by(f.submission_id, f.position).execution_options(yield_per=_FILES_AT_ONCE)
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("README.txt", _readme(module))
        archive.writestr(METADATA, _metadata({folders[key]: owners[key] for key in owners}))
        for key, name, content in staff.db.execute(files):
            path = f"{folders[key]}/{taken[key].new(name)}"
            entry = zipfile.ZipInfo(path, times[key].astimezone(staff.zone).timetuple()[:6])
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED, compresslevel=1)
    return len(owners)


def _counted(
    staff: Actor, module: Module, section: str
) -> tuple[dict[str, list[User]], dict[str, datetime]]:
    """For whom each submission counts, and when it came."""
    query = (
        select(User, Submission.id, Submission.received_at)
        .select_from(Standing)
        .join(Standing.user)
        .join(Submission, Submission.id == Standing.counted_id)
        .where(Standing.module == module.id)
        .order_by(User.name, User.email)
    )
    owners, times = defaultdict[str, list[User]](list), {}
    for user, key, received_at in staff.db.execute(in_section(query, User.id, section)):
        owners[key].append(user)
        times[key] = received_at
    return owners, times


def _folder_name(submission_id: str, people: list[User]) -> str:
    names = "+".join(re.sub(r"[\W_]+", "-", each.shown_name).strip("-") for each in people)
    return f"{names[:45].strip('+-') or 'unnamed'}_{submission_id}"


def _metadata(owners: dict[str, list[User]]) -> str:
    def about(user: User) -> dict[str, str]:
        return {"name": user.shown_name, "sid": user.student_id, "email": user.email}

    document = {key: {"submitters": list(map(about, people))} for key, people in owners.items()}
    return yaml.safe_dump(document, allow_unicode=True, sort_keys=False)


def _readme(module: Module) -> str:
    needs = " and ".join(module.manifest.needs)
    return (_README + _ABOUT_DEPENDENCIES * bool(needs)).format(
        module=module.id, metadata=METADATA, needs=needs, options=" --ref-deps" * bool(needs)
    )


class _Paths:
    """The paths in one folder, which differ even where a file system ignores case."""

    def __init__(self) -> None:
        self._files: set[str] = set()
        self._folders: set[str] = set()
        self._clashes = 0

    def new(self, name: str) -> str:
        """A namesake goes into a folder of its own, since grading goes by a file's name."""
        *folders, last = map(_safe, tidy_name(name).split("/"))
        # The site has graded a file that was sent with such a folder in its name.
        wanted = path = "/".join([*(f"_{f}" if is_litter(f) else f for f in folders), last])
        while not self._take(unicodedata.normalize("NFC", path).casefold()):
            self._clashes += 1
            path = f"also-{self._clashes}/{wanted}"
        return path

    def _take(self, path: str) -> bool:
        folders = {path[:at] for at, letter in enumerate(path) if letter == "/"}
        if path in self._files or path in self._folders or folders & self._files:
            return False
        self._files.add(path)
        self._folders |= folders
        return True


def _safe(part: str) -> str:
    """Without what Windows refuses. A long name keeps its end, which says what kind it is."""
    end = part.encode()[-_LONGEST_NAME_BYTES:].decode(errors="ignore")
    return re.sub(r'[<>:"|?*]|[. ]$', "_", end)
