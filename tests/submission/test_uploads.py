import contextlib
import stat
import struct
import tracemalloc
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.errors import InvalidSubmissionError, LimitError
from grader.submission.uploads import MAX_FILES, File, unpack, unpack_here
from tests.support.files import files_of, zipped

NAMES = st.lists(st.text("abcü文_", min_size=1), min_size=1, max_size=4).map("/".join)
TREES = st.dictionaries(NAMES, st.binary(), max_size=5)
VALID = zipped({"hw/qr.py": b"x = 1\n" * 50, "hw/rv.py": b"y = 2\n"})


def unzip(content):
    return unpack([File("work.zip", content)])


def read_within_memory(content):
    tracemalloc.start()
    try:
        with contextlib.suppress(InvalidSubmissionError):
            for file in unpack_here([File("work.zip", content)]):
                assert not file.path.is_absolute() and ".." not in file.path.parts
        assert tracemalloc.get_traced_memory()[1] < 2**22
    finally:
        tracemalloc.stop()


@given(TREES, st.sampled_from([zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED]))
def test_a_zip_gives_back_its_files(tree, compression):
    assert unzip(zipped(tree, compression)) == files_of(tree)


@given(st.binary())
def test_arbitrary_bytes_are_refused_cleanly(content):
    read_within_memory(content)
    read_within_memory(content + VALID[-22:])


@given(st.lists(st.tuples(st.integers(0, len(VALID) - 1), st.integers(0, 255)), max_size=8))
def test_a_damaged_zip_is_read_or_refused_cleanly(damage):
    content = bytearray(VALID)
    for position, byte in damage:
        content[position] = byte
    read_within_memory(bytes(content))


def test_an_entry_that_lies_about_its_size_is_not_inflated():
    bomb = zipped({"qr.py": bytes(2**27)}).replace(struct.pack("<I", 2**27), struct.pack("<I", 9))
    read_within_memory(bomb)
    with pytest.raises(InvalidSubmissionError, match="damaged"):
        unzip(bomb)


@pytest.mark.parametrize(
    "name", ["../qr.py", "a/../../qr.py", "/etc/qr.py", "..\\qr.py", "C:\\qr.py"]
)
def test_an_entry_cannot_point_outside(name):
    with pytest.raises(InvalidSubmissionError, match="points outside"):
        unzip(zipped({name: b""}))


def test_a_link_is_refused():
    link = zipfile.ZipInfo("qr.py")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    with pytest.raises(InvalidSubmissionError, match="is a link"):
        unzip(zipped({link: b"elsewhere"}))


def test_compression_without_a_bound_is_refused():
    with pytest.raises(InvalidSubmissionError, match="ordinary zip"):
        unzip(zipped({"qr.py": b""}, zipfile.ZIP_BZIP2))


@pytest.mark.parametrize(
    ("make", "limit", "words"),
    [
        (lambda n: {f"{i}.py": b"" for i in range(n)}, MAX_FILES, "more than 2000 files"),
        (lambda n: {"a/" * n + "qr.py": b""}, 20, "more than 20 folders deep"),
        (lambda n: {"data": bytes(n)}, 32 * 2**20, "unpacks to more than 32 MiB"),
    ],
)
def test_limits_are_exact(make, limit, words):
    assert unzip(zipped(make(limit)))
    with pytest.raises(LimitError, match=words):
        unzip(zipped(make(limit + 1)))
