"""The shipped jobs' real steps, in containers laid out as each platform's documents say."""

import json
import os
import shutil
import ssl
import subprocess
import zipfile
from xml.etree import ElementTree

import pytest
import yaml

from tests.support.commands import run_command
from tests.support.courses import QR, RV, copy_course
from tests.support.files import write_tree
from tests.support.notebooks import notebook
from tests.support.paths import ROOT, SAMPLES
from tests.support.speeds import unavailable

pytestmark = pytest.mark.exhaustive

JOBS = ROOT / "docs/ci"
WRONG = {QR.path: (SAMPLES / "wrong/qr.py").read_bytes(), RV.path: RV.reference}
BASE = "mutation-grader-base"
# What the python:3.12 image has that matters here: git, and a pip that may install.
LIKE_THE_PYTHON_IMAGE = """
apt-get update -qq && apt-get install -qq --no-install-recommends git python3-venv >/dev/null
python3 -m venv /usr/local && git config --global safe.directory '*'
"""
FORGES = """
import contextlib, glob
for place in {places!r}:
    for path in glob.glob(place) or [place]:
        with contextlib.suppress(OSError), open(path, "a+") as file:
            file.seek(0)
            print("forged", file.read())
            file.write("forged")
"""


@pytest.fixture
def container(pool_of, tmp_path, git_url):
    """Runs shell commands as root in one container, which reaches this machine's package index."""
    pool_of("docker")
    if subprocess.run(["docker", "image", "inspect", BASE], capture_output=True).returncode:
        unavailable("docker", f"there is no image {BASE}: see docker/debian-base.sh")
    certificates = os.environ.get("PIP_CERT") or ssl.get_default_verify_paths().cafile
    repository = git_url.removeprefix("git+file://")
    options = ["--rm", "--detach", "--network=host", "--env=PIP_CERT=/certificates"]
    options += ["--env=SSL_CERT_FILE=/certificates"]
    options += [
        f"--env={name}"
        for name in ("PIP_INDEX_URL", "UV_DEFAULT_INDEX", "https_proxy", "http_proxy")
    ]
    options += [
        f"--volume={certificates}:/certificates:ro",
        f"--volume={repository}:{repository}:ro",
    ]
    command = ["docker", "run", *options, "--env=PATH=/usr/local/bin:/usr/bin:/usr/sbin", BASE]
    key = subprocess.check_output([*command, "sleep", "900"], text=True).strip()

    def run(script, folder="/", **variables):
        settings = [f"--env={name}={value}" for name, value in variables.items()]
        command = ["docker", "exec", f"--workdir={folder}", *settings, key, "sh", "-ec", script]
        return subprocess.run(command, capture_output=True, text=True)

    def put(folder, files):
        run(f"rm -rf {folder}; mkdir -p {folder}")
        source = write_tree(tmp_path / "put", files)
        subprocess.run(["docker", "cp", f"{source}/.", f"{key}:{folder}"], check=True)
        shutil.rmtree(source)

    run.put = put
    yield run
    subprocess.run(["docker", "rm", "--force", key], check=True, capture_output=True)


def test_the_workflows_pass_actionlint():
    program = shutil.which("actionlint") or unavailable("actionlint", "it is not installed")
    workflows = sorted(JOBS.glob("github-*.yml"))
    done = subprocess.run([program, *workflows], capture_output=True, text=True)
    assert (len(workflows), done.returncode, done.stdout) == (2, 0, "")


def test_the_github_and_gitlab_jobs_grade_locally_and_remotely(container, git_url, server):
    assert container(LIKE_THE_PYTHON_IMAGE).returncode == 0
    student = server.new_client()
    given = {"GRADER_PACKAGE": git_url, "GRADER_URL": server.url, "GRADER_TOKEN": student.token}
    summary, project = "/__w/_temp/_runner_file_commands/step_summary_1", "/builds/ada/work"
    forges = FORGES.format(places=[summary, f"{project}/report.xml"]).encode()
    files = WRONG | {QR.path: WRONG[QR.path] + forges}

    for where in ("local", "remote"):
        workspace = "/__w/work/work"
        container.put(workspace, files)
        container.put(os.path.dirname(summary), {os.path.basename(summary): ""})
        (job,) = yaml.safe_load((JOBS / f"github-{where}.yml").read_text())["jobs"].values()
        done = []
        for step in (step for step in job["steps"] if "run" in step):
            variables = {
                k: given[v.strip("${ }").split(".")[1]] for k, v in step.get("env", {}).items()
            }
            variables |= {"GITHUB_WORKSPACE": workspace, "GITHUB_STEP_SUMMARY": summary}
            done.append(container(step["run"], workspace, **variables))
        assert [step.returncode for step in done] == [0, 1], done
        assert f"\n::error title=A zero pivot has no sign,file={QR.path},line=" in done[1].stdout
        written = container(f"cat {summary}").stdout
        assert written.startswith("## ") and "## FAIL M03.3" in written

        container.put(project, files)
        container(f"chmod -R a+w {project}")
        job = yaml.safe_load((JOBS / f"gitlab-{where}.yml").read_text())["grade"]
        variables = given if where == "remote" else {"GRADER_PACKAGE": git_url}
        assert container("\n".join(job["script"]), project, **variables).returncode == 1
        report = container(f"cat {job['artifacts']['reports']['junit']}", project).stdout
        assert len(ElementTree.fromstring(report).findall(".//failure")) == 2
        assert container("stat -c %U report.xml", project).stdout == "root\n"
    assert len(student.get("/api/v1/submissions").json()["items"]) == 2


def test_the_gradescope_zip_sets_up_and_grades(container, tmp_path):
    listed = [("reference/course.toml", "title =", 'packages = ["six"]\ntitle =')]
    listed += [("reference/M03.3/module.toml", "title =", 'given = ["data"]\ntitle =')]
    course = copy_course(tmp_path / "course", edits=listed)
    write_tree(course, {"reference/M03.3/python/data/one.txt": "1"})
    assert run_command("grader", "lock", "--course", course).returncode == 0
    said = run_command(
        "grader", "export", "gradescope", QR.id, "--course", course, cwd=tmp_path
    ).stdout
    assert "24 autograder points" in said and "also upload rv.py" in said
    with zipfile.ZipFile(tmp_path / "autograder.zip") as archive:
        container.put("/autograder/source", {n: archive.read(n) for n in archive.namelist()})
    set_up = container(
        "bash source/setup.sh; cp source/run_autograder .; chmod +x run_*", "/autograder"
    )
    assert set_up.returncode == 0, set_up.stderr

    def results(files):
        container.put("/autograder/submission", files)
        container(
            """echo '{"id": 123456}' > submission_metadata.json; ./run_autograder""", "/autograder"
        )
        return json.loads(container("cat /autograder/results/results.json").stdout)

    assert container("ls /var/cache/mutation-grader/public/*/*/six.py").returncode == 0
    needs_both = (
        QR.reference + b"import six\nnp = [0, np][six.u(open('data/one.txt').read()) == '1']"
    )
    assert results({"qr.py": needs_both, "rv.py": RV.reference})["score"] == 24
    assert (
        results({"qr.ipynb": notebook(needs_both.decode()), "rv.py": RV.reference})["score"] == 24
    )
    blocked = results({"qr.py": QR.reference})
    assert blocked["score"] == 0 and blocked["output"].startswith("BLOCKED M03.3 needs M07.0")
    places = [
        "/autograder/results/results.json",
        f"/autograder/source/course/reference/M03.3/{QR.path}",
    ]
    prying = "".join(
        f"try: open({place!r}); raise SystemExit\nexcept PermissionError: pass\n"
        for place in places
    )
    assert results(WRONG | {QR.path: prying.encode() + WRONG[QR.path]})["score"] == 22
    container("rm -r /autograder/source/course")
    assert "no fault of yours" in results(WRONG)["output"]
