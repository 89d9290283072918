import pytest

from grader.errors import InvalidSubmissionError
from grader.submission.folders import read_path
from tests.support.courses import COURSE, QR
from tests.support.files import write_tree

CLEAN = QR.reference.decode()


def test_a_link_in_a_folder_is_not_followed(tmp_path):
    write_tree(tmp_path, {"answer.py": CLEAN, "work/notes.py": ""})
    (tmp_path / "work/qr.py").symlink_to(tmp_path / "answer.py")
    with pytest.raises(InvalidSubmissionError, match="is a link"):
        read_path(tmp_path / "work", COURSE, QR)
