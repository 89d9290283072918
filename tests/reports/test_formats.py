"""Each format, from `ol check` and a real grade."""

import json
import re
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from tests.support.commands import call_command
from tests.support.courses import QR, RV
from tests.support.files import write_tree
from tests.support.paths import SAMPLES

pytestmark = pytest.mark.usefixtures("pool")

FORGERY = (
    "\n::error title=forged::x\r::notice::x\u2028::warning::x\n##[error]x\n````\n# PASS forged\n"
    '<img src=x> [a](http://x.invalid) | ]]></failure>\0\x1b[2J\ud800\n  File "x", line 1, in y'
)
LOUD = f"def normal(rng, n):\n    print({FORGERY!r} * 999)\n    raise RuntimeError({FORGERY!r})\n"
FORBIDDEN = (
    QR.reference
    + b"\nours = qr_householder\ndef qr_householder(A): np.linalg.qr([[1]]); return ours(A)\n"
)


@pytest.fixture
def check(tmp_path):
    def run(form, module, code, *more, **settings):
        write_tree(tmp_path, {module.path: code})
        done = call_command(
            "ol", "check", module.id, "--format", form, *more, cwd=tmp_path, **settings
        )
        return done.stdout

    return run


def annotations(log):
    """As the runner reads them: none between the token's two lines."""
    token = re.match(r"::stop-commands::(\w+)\n", log)[1]
    ignored, _, rest = log.partition(f"\n::{token}::\n")
    assert all(line.startswith("|") for line in ignored.splitlines()[1:])
    return re.split(r"[\r\n]", rest.rstrip("\n"))


def test_github_annotates_the_students_line_and_prints_forge_nothing(check, tmp_path):
    summary = tmp_path / "summary"
    summary.write_text("An earlier step.\n\n")
    lines = annotations(check("github", RV, LOUD, GITHUB_STEP_SUMMARY=summary))
    assert lines and all(
        re.match(rf"::error title=[^:,]*,file={RV.path},line=3::", s) for s in lines
    )

    page = MarkdownIt("gfm-like").render(summary.read_text())
    assert page.startswith("<p>An earlier step.</p>\n<h2>FAIL M07.0") and "PASS forged" in page
    assert not re.search("<(img|a|h1)", page) and page.count("<table>") == 1


@pytest.mark.parametrize(
    ("code", "line"),
    [
        ("import math\n\ndef qr_householder(:\n", 3),
        (FORBIDDEN, FORBIDDEN.count(b"\n")),
        (QR.mutants[7].source, QR.reference.partition(b"def orthogonal_init")[0].count(b"\n") + 1),
    ],
    ids=["a syntax error", "a forbidden call", "a wrong result"],
)
def test_github_finds_the_line(check, code, line):
    assert (
        f",file={QR.path},line={line}::" in annotations(check("github", QR, code, "--ref-deps"))[0]
    )


def test_junit_is_well_formed_whatever_was_printed(check):
    suite = ElementTree.fromstring(check("junit", RV, LOUD)).find("testsuite")
    assert [case.get("name") for case in suite.iter("testcase")] == [t.name for t in RV.tests]
    assert (suite.get("tests"), suite.get("failures")) == ("6", "6")
    assert "]]></failure>" in suite.find("*/failure").text


@pytest.mark.parametrize(
    ("code", "more", "words"),
    [
        (FORBIDDEN, ["--ref-deps"], "numpy.linalg.qr"),
        (QR.reference, [], "needs M07.0"),
        ("(", [], "syntax"),
    ],
    ids=["forbidden", "blocked", "invalid"],
)
def test_junit_is_never_green_without_a_pass(check, code, more, words):
    assert words in ElementTree.fromstring(check("junit", QR, code, *more)).find(".//failure").text


def test_gradescope_gets_points_and_plain_text(check):
    results = json.loads(
        check("gradescope", QR, (SAMPLES / "wrong/qr.py").read_bytes(), "--ref-deps")
    )
    assert results["score"] == sum(test["score"] for test in results["tests"]) == 22
    assert results["output_format"] == results["test_output_format"] == "text"
    assert "A zero pivot has no sign" in results["output"]
    forbidden = json.loads(check("gradescope", QR, FORBIDDEN, "--ref-deps"))
    assert forbidden["score"] == sum(test["score"] for test in forbidden["tests"]) == 0


def test_prairielearn_makes_its_folder_and_spends_no_attempt_on_what_cannot_be_graded(
    check, tmp_path
):
    def results(module, code):
        check("prairielearn", module, code, "--output", "results/results.json")
        return json.loads((tmp_path / "results/results.json").read_text())

    blocked = results(QR, QR.reference)
    assert blocked.keys() == {"gradable", "format_errors"} and blocked["gradable"] is False
    assert "needs M07.0" in blocked["format_errors"][0]
    passed = results(RV, RV.reference)
    assert (passed["score"], [test["points"] for test in passed["tests"]]) == (1, [1] * 6)
    assert results(RV, LOUD)["score"] == 0


def test_markdown_leads_with_the_finding(check):
    text = check("markdown", QR, (SAMPLES / "wrong/qr.py").read_bytes(), "--ref-deps")
    assert re.findall("^#+ .*", text, re.MULTILINE)[1] == "### 1. A zero pivot has no sign"
    assert "| failed | test_zero_pivot |" in text
