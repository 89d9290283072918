import socket

import pytest

from tests.support.commands import call_command, run_command


def test_a_user_is_added_once_whatever_the_letter_case(tmp_path):
    added = call_command("grader", "user", "add", "Ada@Example.edu", GRADER_DATA_DIR=tmp_path)
    assert added.returncode == 0 and added.stdout.splitlines()[-1].startswith("mg_")
    again = call_command("grader", "user", "add", "ada@example.edu", GRADER_DATA_DIR=tmp_path)
    assert (again.returncode, again.stderr) == (5, "There is already a user ada@example.edu.\n")


@pytest.mark.parametrize(
    ("arguments", "settings", "words"),
    [
        (["user", "add", "nobody"], {}, "is not an email address"),
        (["user", "add", "a@b", "--role", "dean"], {}, "'student', 'ta', 'instructor'"),
        (["user", "add", "a@b"], {"GRADER_DATABASE_URL": "nonsense"}, "cannot be opened"),
    ],
)
def test_wrong_usage_names_the_cause(arguments, settings, words):
    done = call_command("grader", *arguments, **settings)
    assert done.returncode == 5
    assert words in done.stderr and "Traceback" not in done.stderr


@pytest.mark.integration
@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"GRADER_WORKERS": "many"}, "GRADER_WORKERS"),
        ({"PATH": "/nowhere", "GRADER_RUNTIME": "auto"}, "No runtime"),
    ],
)
def test_a_server_that_cannot_start_names_the_cause(settings, words):
    done = run_command("grader", "serve", "--port", 0, **settings)
    assert done.returncode == 5
    assert words in done.stderr and "Traceback" not in done.stderr


@pytest.mark.integration
def test_a_taken_port_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = run_command("grader", "serve", "--port", taken.getsockname()[1])
    assert done.returncode == 5 and "Try --port" in done.stderr
