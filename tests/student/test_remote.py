"""`ol` against a real server, whose course is not on the student's machine."""

import re
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.commands import call_command
from tests.support.courses import QR
from tests.support.files import write_tree
from tests.support.paths import SAMPLES
from tests.support.processes import free_port
from tests.support.toy import BASE, TESTS, WORDS, set_policy


@pytest.fixture
def store():
    return "sqlite"


@pytest.fixture
def ol(tmp_path):
    def run(*arguments, **settings):
        return call_command(
            "ol", *arguments, cwd=tmp_path, XDG_CONFIG_HOME=tmp_path / ".c", **settings
        )

    return run


def test_a_private_course_from_login_to_diff(toy, ol, tmp_path):
    student = toy.new_client()
    assert "ol login URL" in ol("submit", "base").stderr
    assert student.email in ol("login", toy.url + "/", "--token", student.token).stdout
    assert (tmp_path / ".c/mutation-grader/login.json").stat().st_mode & 0o077 == 0
    set_policy(toy, "words", hidden_tests=["test_refusal"], show_reference=True)
    listed = ol("tests", "words", "--remote").stdout
    assert "test_count" in listed and "test_refusal" not in listed

    assert ol("submit", "base").returncode == 2
    assert student.get("/api/v1/submissions").json()["items"] == []
    ol("start", "base", "--remote")
    assert "course secret" not in (tmp_path / "python/toy/base.py").read_text()
    assert ol("submit", "base", "--no-line").returncode == 1
    assert ol("diff", "base", "--remote").returncode == 5

    helped = b"from .helper import *\n" + WORDS.reference
    files = {
        "toy/base.py": BASE,
        "toy/words.py": helped,
        "toy/helper.py": "",
        "diary.py": "private",
    }
    write_tree(tmp_path / "python", files | {"test_words.py": TESTS})
    done = ol("check", "--all", "--remote")
    assert done.returncode == 0 and "PASS base" in done.stdout and "PASS words" in done.stdout
    sent = student.get("/api/v1" + re.findall(r"/submissions/\w+", done.stderr)[-1]).json()["files"]
    assert sorted(sent) == [
        "python/test_words.py",
        *(f"python/toy/{name}.py" for name in ("base", "helper", "words")),
    ]
    assert "Milestone first is met." in ol("status", "--remote").stdout
    assert "does not show the reference" in ol("diff", "base", "--remote").stderr
    set_policy(toy, "base", show_reference=True)
    assert "same as the reference" in ol("diff", "base", "--remote").stdout


def test_late_work_is_told_its_grade_and_the_attempts_left(toy, ol, tmp_path):
    due_at = (datetime.now(UTC) - timedelta(hours=36)).isoformat()
    set_policy(toy, "base", due_at=due_at, late_percent_per_day=10, max_attempts=3)
    write_tree(tmp_path, {"base.py": BASE})
    settings = {"GRADER_URL": toy.url, "GRADER_TOKEN": toy.new_client().token}
    said = ol("submit", "base", **settings).stderr
    assert "It is 2 days late.\nYour standing on base: grade 80%, 2 attempts left." in said
    cost = "it keeps 80% of its grade.\nbase: It uses attempt 1 of 3.\nbase is submitted"
    assert cost in said and "This submission is worth 80%, and it counts." in said
    assert "grade 80%, 2 attempts left" in ol("status", "--remote", **settings).stdout


@pytest.mark.parametrize(("sample", "code"), [("wrong", 1), ("blocked", 3), (".", 4)])
def test_remote_gives_the_same_output_and_exit_code(server, ol, sample, code):
    settings = {"GRADER_URL": server.url, "GRADER_TOKEN": server.new_client().token}
    here, there = (
        ol("check", QR.id, SAMPLES / sample, "--no-line", *how, **settings)
        for how in ([], ["--remote"])
    )
    assert (there.returncode, there.stdout) == (code, here.stdout)


def test_trouble_with_the_server_exits_with_5_and_names_the_cause(toy, ol, tmp_path):
    student = toy.new_client()
    write_tree(tmp_path, {"base.py": BASE})
    set_policy(toy, "base", attempts_per_day=1)
    ol("login", toy.url, GRADER_TOKEN=student.token)
    assert ol("submit", "base").returncode == 0
    elsewhere = f"http://127.0.0.1:{free_port()}"
    for arguments, settings, words in [
        (["submit", "base"], {}, "no attempts left today"),
        (["submit", "M03.3"], {}, "This course has base, words"),
        (["submit", "base"], {"GRADER_TOKEN": "mg_wrong"}, "does not know this token"),
        (["submit", "base"], {"GRADER_URL": elsewhere}, "ol login URL"),
        (["login", elsewhere, "--token", "x"], {}, "Cannot reach"),
        (["login", f"{toy.url}/dashboard", "--token", "x"], {}, "Is it the grader's address?"),
        (["login", "example.edu", "--token", "x"], {}, "Start it with https://"),
        (["check", "base", "--remote", "--watch"], {}, "would submit on each save"),
    ]:
        done = ol(*arguments, **settings)
        assert done.returncode == 5 and words in done.stderr and "Traceback" not in done.stderr
