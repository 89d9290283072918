"""Packages, data, several files and notebooks, on a real site."""

import re
import shutil

import pytest
from playwright.sync_api import expect

from grader.course.locks import LOCKS, head_for
from tests.support.assignments import follow
from tests.support.commands import call_command
from tests.support.courses import copy_course
from tests.support.files import write_tree
from tests.support.notebooks import PIXEL, code, notebook, shown, text
from tests.support.paths import SAMPLES, TOY
from tests.support.processes import eventually
from tests.support.server import Server, start_worker, submit
from tests.support.speeds import sweep
from tests.support.toy import BASE, send_base
from tests.web.test_pages import accept, click, new_page, send

pytestmark = pytest.mark.exhaustive

EXAMPLES = {"cooling": ["cooling.py"], "shop": ["cart.py", "prices.py"], "roots": ["roots.ipynb"]}


@pytest.mark.parametrize("runtime", ["bubblewrap", sweep("docker")])
def test_the_manuals_examples_go_from_files_to_grades(runtime, pool_of, started, tmp_path, request):
    pool_of(runtime)
    for name in EXAMPLES:
        shutil.copytree(SAMPLES / name, tmp_path / name)
    follow("assignments.md", tmp_path, GRADER_RUNTIME=runtime)
    server = started(Server(tmp_path, GRADER_COURSE=tmp_path / "course", GRADER_RUNTIME=runtime))
    student = server.new_client()
    for module, names in EXAMPLES.items():
        route = f"/api/v1/modules/{module}/files"
        own = {name: (SAMPLES / module / name).read_bytes() for name in names}
        stubs = {name: student.get(f"{route}/{name}").content for name in names}
        reports = [submit(student, files, module).json()["report"] for files in (own, stubs)]
        assert [(r["status"], r["runtime"]) for r in reports] == [
            ("PASS", runtime),
            ("FAIL", runtime),
        ]
    assert student.get("/api/v1/modules/cooling/files/pot.csv").status_code == 404
    if runtime == "bubblewrap":
        assert_ol_uses_the_servers_course(server, tmp_path / "student")
        assert_the_pages_show_it_all(server, request.getfixturevalue("browser"), tmp_path)


def assert_ol_uses_the_servers_course(server, folder):
    def ol(*arguments):
        return call_command("ol", *arguments, cwd=folder, XDG_CONFIG_HOME=folder / ".c")

    folder.mkdir()
    assert "There is no module 'shop'" in ol("start", "shop").stderr
    ol("login", server.url, "--token", server.new_client().token)
    for module in EXAMPLES:
        assert f"ol submit {module}" in ol("start", module).stdout
    python = folder / "python"
    assert (python / "cup.csv").read_bytes() == (SAMPLES / "cooling/cup.csv").read_bytes()
    assert "scipy==" in (python / "requirements.txt").read_text()
    for module in ("shop", "roots"):
        write_tree(python, {n: (SAMPLES / module / n).read_bytes() for n in EXAMPLES[module]})
        done = ol("check", module)
        assert done.returncode == 0 and "checked on the server" in done.stderr
    assert re.search(r"cooling +todo(?s:.*)shop +passed", ol("status").stdout)
    server.instructor.put("/api/v1/modules/shop/policy", json={"max_attempts": 3})
    assert "would hand it in" in ol("check", "shop").stderr


def assert_the_pages_show_it_all(server, browser, folder):
    page = new_page(browser)
    link = server.instructor.post(f"/api/v1/people/{server.new_client().id}/link").json()["url"]
    accept(page, link)
    click(page, "law of cooling", "link")
    with page.expect_download() as download:
        page.locator(".brief a").click()
    assert download.value.path().read_text().startswith("minutes,degrees")
    cells = [
        text("# Mine <script>alert(1)</script>"),
        (SAMPLES / "cooling/cooling.py").read_text().replace("[0]", "[2]"),
        code("plt.plot([1, 2])", shown(image_png=PIXEL), shown(text_html="<script>a</script>")),
    ]
    send(page, write_tree(folder, {"mine.ipynb": notebook(*cells)}) / "mine.ipynb")
    expect(page.locator("h1").first).to_contain_text("FAIL cooling")
    expect(page.locator("mark").first).to_contain_text("curve_fit(")
    for image in ("img.drawn", "img.output"):
        assert page.locator(image).first.evaluate("image => image.naturalWidth")
    assert not page.complaints and not page.locator("main script").count()


def test_a_worker_elsewhere_builds_and_a_failed_build_leaves_the_course_in_use(
    tmp_path, new_database, store, started
):
    course, url = copy_course(tmp_path / "course", TOY), new_database(store)
    cache = tmp_path / "cache of the worker"
    worker = started(start_worker(url, GRADER_CACHE_DIR=cache, GRADER_MAX_MEMORY_MIB=2048))
    server = started(
        Server(tmp_path, GRADER_COURSE=course, GRADER_DATABASE_URL=url, GRADER_WORKERS=0)
    )
    student, manifest = server.new_client(), course / "reference/base/module.toml"

    def overview():
        return server.instructor.get("/api/v1/overview").json()

    def assert_refused(words):
        eventually(lambda: words in overview()["course_problem"])
        report = send_base(student).json()["report"]
        assert (report["status"], report["course_version"]) == ("PASS", first)

    first, sound = overview()["course_version"], manifest.read_text()
    settings = course / "reference/course.toml"
    named = 'packages = ["six"]\n' + (settings.read_text() if settings.exists() else "")
    lock = f"{head_for(['six'])}\nsix==1.17.0 --hash=sha256:{'0' * 64}"
    write_tree(course, {settings: named, LOCKS["packages"]: lock})
    assert_refused("six==1.17.0 cannot be installed")

    manifest.write_text("memory_mib = 4096\n" + sound)
    assert call_command("grader", "lock", "--upgrade", "--course", course).returncode == 0
    assert_refused("base has memory_mib = 4096, and GRADER_MAX_MEMORY_MIB is 2048")

    data = bytes(range(256)) * 10_000
    write_tree(course, {"reference/base/python/a b/c.bin": data})
    manifest.write_text('given = ["a b"]\n' + sound)
    eventually(lambda: overview()["course_version"] != first)
    uses_both = b"import six\nSPACE = six.u(chr(open('a b/c.bin', 'rb').read()[2_000_000 - 96]))\n"
    solution = uses_both + BASE + b"\nsplit = (split, None)[SPACE != ' ']"
    assert send_base(student, solution).json()["status"] == "PASS"
    assert student.get("/api/v1/modules/base/files/a b/c.bin").content == data
    assert server.query("SELECT count(*) FROM data_pieces") == [(3,)] and any(
        cache.glob("public/*")
    )

    worker.stop()
    started(start_worker(url, GRADER_CACHE_DIR=manifest))
    waiting = send_base(student, solution, wait=0).json()["id"]
    eventually(lambda: "cannot be put in" in overview()["build_problem"])
    worker.start()
    assert student.get(f"/api/v1/submissions/{waiting}?wait=60").json()["status"] == "PASS"
