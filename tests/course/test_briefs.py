import re
from pathlib import Path

import pytest

from grader.course.briefs import brief_html, check_briefs
from grader.course.loading import course_from, load_course
from grader.errors import CourseError
from grader.web.formatting import brief
from tests.support import courses
from tests.support.commands import call_command
from tests.support.files import as_bytes, write_tree
from tests.support.paths import TOY
from tests.support.toy import COURSE

BRIEF = "reference/base/brief.md"


def with_brief(content):
    return course_from(COURSE.files | {BRIEF: as_bytes(content)})


def text_of(markup):
    return " ".join(re.sub("<[^>]*>", "", markup).split())


def test_the_bundled_briefs_are_sound():
    assert check_briefs(courses.COURSE, Path()) is courses.COURSE


@pytest.mark.parametrize(
    ("markdown", "display", "text"),
    [
        (r"So \(a_1 * b_2 * c\) holds.", "inline", "So a1*b2*c holds."),
        (r"\[x\]", "block", "x"),
        (r"\[ x^2 \] and more", "block", "x2 and more"),
        ("So\n\\[\na\n+ b\n\\]\nholds.", "block", "So a+b holds."),
        ("So\n$$\na\n+ b\n$$\nholds.", "block", "So a+b holds."),
        ("So $$a$$ holds.", "block", "So a holds."),
        ("> \\[\n> a\n> \\]", "block", "a"),
        (r"$\arg\max \foo$", "inline", r"argmax\foo"),
        ("$x$ costs $5 and $10", "inline", "x costs $5 and $10"),
        (r"$\text{<b>}$", "inline", "&lt;b&gt;"),
    ],
)
def test_each_way_to_mark_a_formula_renders(markdown, display, text):
    shown = brief_html(markdown)
    assert re.findall(r'<math [^>]*display="(\w+)"', shown) == [display]
    assert text_of(shown) == text


@pytest.mark.parametrize("form", ["$${}$$", "\\[\n{}\n\\]", "{}"])
def test_aligned_is_a_table(form):
    shown = brief_html(form.format(r"\begin{aligned} [a] &= b \\[2pt] c &= d \end{aligned}"))
    assert [text_of(cell) for cell in shown.split("<mtd")[1:]] == [
        'columnalign="right">[a]',
        'columnalign="left">=b',
        'columnalign="right">c',
        'columnalign="left">=d',
    ]


def test_escaped_brackets_and_code_are_no_formulas():
    shown = brief_html("# Title\n" + r"a\[i + 1\], \[1\], `\(x\)` and \$5")
    assert text_of(shown) == r"a[i + 1], [1], \(x\) and $5"


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("# T\n\n$a$ and\nthen $\\frac{1}{$", ":4: .*braces"),
        ("\n\\(\\frac{1}\\)", ":2: .*missing"),
        ("text\n\n$$\nx^\n$$", ":3: .*missing"),
        ("a|b\n-|-\n1|$x^$", ":3: .*missing"),
        ("\\[ a & b \\]", ":1: .*& is out of place"),
        ("$5% of x$", ":1: .*% hides"),
        ("$$\\begin{tikzcd}a\\end{tikzcd}$$", ":1: .*tikzcd is not known"),
        (b"# T\ncaf\xe9", ":2: save it as UTF-8"),
        ("# T".encode("utf-16-le"), ":1: save it as UTF-8"),
    ],
)
def test_a_faulty_brief_is_refused_with_its_line_but_still_opens_if_stored(content, complaint):
    stored = with_brief(content)
    assert "<math" not in brief(stored.module("base").brief.replace("$a$", ""), {})
    with pytest.raises(CourseError, match=f"brief.md{complaint}"):
        check_briefs(stored, Path())


def test_a_course_on_disk_is_checked(tmp_path):
    write_tree(courses.copy_course(tmp_path, TOY), {BRIEF: "$\\frac{1}{$"})
    done = call_command("grader", "audit", "--course", tmp_path)
    assert done.returncode == 5 and f"{tmp_path / BRIEF}:1: the formula" in done.stderr
    write_tree(tmp_path, {BRIEF: b"caf\xe9"})
    with pytest.raises(CourseError, match=r"brief\.md:1: save it as UTF-8"):
        load_course(tmp_path)
