"""Each format, from canned reports."""

import pkgutil
import re
from dataclasses import replace

import pytest

from grader.grading.report import Status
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
    assert "split gives a wrong result" in both and "An empty text has a word" in both


def test_github_puts_a_blocked_status_on_the_dependencys_line():
    assert "needs base,file=base.py,line=2::" in rendered("github", "words_base_invalid")


@pytest.mark.parametrize(("failed", "shown"), [(1, 1), (12, 10)])
def test_github_has_room_for_ten_annotations_of_each_level(failed, shown):
    module, wrong = COURSE.module("words"), canned("words_m1")
    not_started = replace(wrong, status=Status.NOT_STARTED, findings=[], tests=[])
    reports = [not_started] * 12 + [replace(wrong, findings=wrong.findings[:1])] * failed
    log = formats.render("github", [Graded(module, [], r) for r in reports], all_modules=True)
    assert re.findall(r"(?m)^::(\w+) ", log) == ["error"] * shown + ["notice"] * 10
