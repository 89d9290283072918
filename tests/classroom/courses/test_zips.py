"""Zips as people make them, and as nobody should."""

import io
import stat
import zipfile

import pytest

from grader.classroom.courses import zips
from grader.course.locks import head_for
from grader.errors import GraderError, LimitError
from tests.support.toy import COURSE
from tests.support.uploads import TOY_FILES, zipped

LINK = zipfile.ZipInfo("reference/base/notes.md")
LINK.external_attr = (stat.S_IFLNK | 0o777) << 16
MANIFEST = "reference/course.toml"
HASH = f" --hash=sha256:{'0' * 64}"


def read(content):
    with zips.course_in(io.BytesIO(content)) as course:
        return course


def with_lock(line):
    lock = f"{head_for(['six'])}\n{line}\n"
    return zipped(TOY_FILES | {MANIFEST: 'packages = ["six"]', "reference/packages.lock": lock})


def moved(old, new):
    return {name.replace(old, new): content for name, content in TOY_FILES.items()}


@pytest.mark.parametrize(
    "files",
    [
        moved("", ""),
        {f"./My course/2027/{name}": content for name, content in TOY_FILES.items()},
        {f"course\\{name}": content for name, content in moved("/", "\\").items()},
        TOY_FILES | {f"__MACOSX/{name}": "litter" for name in TOY_FILES},
        TOY_FILES | {"reference/": "", "reference/.DS_Store": "", "README.md": "", ".git/HEAD": ""},
        TOY_FILES | {f"old/{name}": "" for name in TOY_FILES},
    ],
)
def test_each_gives_the_course_of_the_folder(files):
    assert read(zipped(files)).version == COURSE.version


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"def f(): pass", "not a zip"),
        (zipped()[:-30], "not a zip"),
        (zipped({}), "It is empty"),
        (zipped({"hw1/qr.py": ""}), "a student's work"),
        (zipped({"course.zip": ""}), "only another zip"),
        (zipped(moved("reference/", "")), "the folder that holds reference/"),
        (zipped(TOY_FILES | {MANIFEST: "kit = true"}, "kit/"), "a student's kit"),
        (
            zipped({f"{c}/{n}": b"" for c in "ab" for n in TOY_FILES}),
            "more than one course: a and b",
        ),
        (zipped(TOY_FILES | {"reference/../../x.py": ""}), "points outside"),
        (zipped(TOY_FILES | {"/x.py": ""}), "points outside"),
        (zipped(TOY_FILES | {LINK: "module.toml"}), "is a link"),
        (zipped(TOY_FILES | {"reference\\course.toml": ""}), "twice"),
        (zipped(TOY_FILES | {f"{MANIFEST}/inner": ""}), "cannot be unpacked"),
        (zipped(TOY_FILES | {MANIFEST: "\ntitel = 1"}), "loaded. reference/course.toml:2"),
        (zipped(TOY_FILES | {"reference/base/brief.md": "$\\frac{1}{$"}), "brief.md:1"),
        (zipped(TOY_FILES | {"reference/base/test_base.py": "# coding: hex\n"}), "be loaded"),
        (zipped(moved("/words/", "/a/words/") | {MANIFEST: ""}), "cannot be a module"),
        (with_lock(f"six @ file:///six.whl{HASH}"), "is not the lock"),
        (with_lock(f"--no-binary :all:\nsix==1.16.0{HASH}"), "is not the lock"),
        (with_lock("six==1.16.0"), "is not the lock"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_the_cause(content, cause):
    with pytest.raises(GraderError, match=cause) as refusal:
        read(content)
    assert "/tmp" not in str(refusal.value)


@pytest.mark.parametrize(
    ("name", "size", "limit"), [("big.csv", 2**30, "1,024 MiB"), ("big.py", 2**25, "32 MiB")]
)
def test_sizes_are_refused_before_anything_is_unpacked(name, size, limit):
    with zipfile.ZipFile(content := io.BytesIO(zipped()), "a") as archive:
        archive.writestr(f"reference/base/{name}", "")
        archive.getinfo(f"reference/base/{name}").file_size = size
    with pytest.raises(LimitError, match=limit):
        read(content.getvalue())


def test_reading_runs_none_of_the_code(tmp_path):
    code = f"\nopen({str(tmp_path / 'ran')!r}, 'w')\n".encode()
    files = {name: text + code * name.endswith(".py") for name, text in TOY_FILES.items()}
    assert list(read(zipped(files)).modules) == ["base", "words"]
    assert not list(tmp_path.iterdir())
