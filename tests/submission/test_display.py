import encodings.punycode

import pytest

from grader.submission import display
from grader.submission.limited import TooCostlyError
from tests.support.costly import PUNYCODE
from tests.support.files import zipped
from tests.support.server import submit


@pytest.fixture
def no_time(monkeypatch):
    def refuse(*_):
        raise TooCostlyError

    monkeypatch.setattr(display, "limited", refuse)


def test_files_are_decoded_as_python_does_it():
    files = [b"# coding: latin-1\r\n# \xf6", b"# \xf6\nx = '\xc3\xb6'", b"# coding: klingon"]
    assert display.texts(files) == ["# coding: latin-1\n# ö", "# \ufffd\nx = 'ö'", display.NOT_TEXT]


def test_only_the_start_of_a_file_is_decoded(monkeypatch):
    given = []
    monkeypatch.setattr(
        display, "limited", lambda limit, function, contents: given.extend(contents)
    )
    display.texts([PUNYCODE.encode()])
    assert [len(content) for content in given] == [160_001]


def test_a_long_file_says_that_it_is_cut():
    assert display.texts([b"x\n" * 1001]) == ["x\n" * 1000 + "# The rest is not shown."]


def test_what_takes_too_long_is_shown_plainly_and_stays_text(no_time):
    assert display.texts([b"# slow"]) == ["# slow"]
    assert display.highlighted(("<b>\nslow\n",)) == [["&lt;b&gt;", "slow"]]
    assert display.diff("a\nb", "a", "old", "new").endswith("@@ -1,2 +1,1 @@\n-a\n-b\n+a")


def test_a_file_that_is_costly_to_decode_is_not_decoded_by_the_server(site, monkeypatch):
    monkeypatch.setattr(encodings.punycode, "punycode_decode", lambda *_: pytest.fail("decoded"))
    student, upload = site.new_client(), zipped({"base.py": "(", "unused.py": PUNYCODE})
    page = student.get(f"/submissions/{submit(student, {'a.zip': upload}, 'base').json()['id']}")
    assert page.status_code == 200 and "<figcaption>unused.py" in page.text
