"""Each format, from canned reports."""

import pkgutil

import pytest

from grader.reports import formats
from grader.reports.graded import Graded
from grader.submission.uploads import File
from tests.support.canned import SUBMISSIONS, canned
from tests.support.files import as_bytes
from tests.support.toy import COURSE


def rendered(form, *names):
    results = []
    for name in names:
        module, files, _ = SUBMISSIONS[name]
        on_disk = [File(file, as_bytes(code), origin=file) for file, code in files.items()]
        results.append(Graded(COURSE.module(module), on_disk, canned(name)))
    text = formats.render(form, results, all_modules=len(names) > 1)
    return text if isinstance(text, str) else "\n".join(map(str, text))


def test_each_module_in_the_folder_is_offered():
    assert {module.name for module in pkgutil.iter_modules(formats.__path__)} == {*formats.SUFFIXES}


@pytest.mark.parametrize("form", formats.SUFFIXES)
def test_a_format_names_the_mistake_alone_and_among_other_modules(form):
    assert "An empty text has a word" in rendered(form, "words_m1")
    both = rendered(form, "base_wrong", "words_m1")
    assert "test_split" in both and "An empty text has a word" in both


def test_github_puts_a_blocked_status_on_the_dependencys_line():
    assert "needs base,file=base.py,line=2::" in rendered("github", "words_base_invalid")
