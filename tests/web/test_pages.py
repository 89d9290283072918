"""Whole journeys, in a real browser."""

import csv

import pytest
from playwright.sync_api import expect

from tests.support.browsing import new_page
from tests.support.courses import QR, copy_course
from tests.support.paths import DATA, SAMPLES
from tests.support.processes import eventually
from tests.support.server import Server
from tests.support.speeds import exhaustive
from tests.support.toy import BASE, send_base


def click(page, name, role="button"):
    page.get_by_role(role, name=name).first.click()


def accept(page, link):
    page.goto(link)
    page.get_by_label("Choose a password").fill("a long enough one")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("Modules")


def send(page, *paths):
    page.locator("input[type=file]").set_input_files(paths)
    click(page, "Grade it")


@pytest.mark.parametrize("javascript", [True, exhaustive(False)])
def test_a_student_goes_from_invitation_to_a_pass(server, browser, javascript):
    page = new_page(browser, java_script_enabled=javascript)
    accept(
        page, server.instructor.post(f"/api/v1/people/{server.new_client().id}/link").json()["url"]
    )
    click(page, "Householder QR", "link")
    expect(page.locator("math mfrac").first).to_be_visible()
    with page.expect_download() as stub:
        click(page, "Download the stub", "link")
    assert "raise NotImplementedError" in stub.value.path().read_text()

    loads = []
    page.on("load", lambda _: loads.append(page.url))
    send(page, SAMPLES / "wrong/qr.py")
    expect(page.locator("h1")).to_have_text("BLOCKED M03.3 needs M07.0")
    assert len(loads) == 1 or not javascript
    click(page, "Grade again with the reference")
    expect(page.locator("h1")).to_contain_text("FAIL M03.3 (assisted)")
    expect(page.get_by_role("heading", name="A zero pivot has no sign")).to_be_visible()
    expect(page.get_by_role("table", name="A", exact=True).first.locator("td")).to_have_text(
        ["0", "1"]
    )

    page.goto(f"{server.url}/modules/M07.0")
    send(page, SAMPLES / "correct/rv.py")
    expect(page.locator("h1")).to_contain_text("PASS M07.0")
    page.goto(f"{server.url}/modules/M03.3")
    page.get_by_text("Or paste it").click()
    page.get_by_label("The code of qr.py").fill((SAMPLES / "correct/qr.py").read_text())
    click(page, "Grade it")
    expect(page.locator("h1")).to_contain_text(f"PASS M03.3: {len(QR.tests)} of")
    click(page, "Changes since the attempt before", "link")
    expect(page.locator(".diff .bad")).to_have_text("-    sign = np.sign(x[0])")
    assert page.complaints == []


def test_a_dropped_file_is_graded_and_its_failing_line_marked(toy, browser):
    page = new_page(browser)
    accept(page, toy.instructor.post(f"/api/v1/people/{toy.new_client().id}/link").json()["url"])
    expect(page.get_by_text("Milestone first: 0 of 2")).to_be_visible()
    page.goto(f"{toy.url}/modules/base")
    dropped = page.evaluate_handle(
        """code => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([code], "base (1).py"));
            return transfer;
        }""",
        "def split(text):\n    return text.splitt()\n",
    )
    page.dispatch_event(".drop", "drop", {"dataTransfer": dropped})
    click(page, "Grade it")
    expect(page.locator("mark")).to_have_text("    return text.splitt()")


def test_an_instructor_goes_from_roster_to_regrade_and_export(started, browser, tmp_path):
    course = copy_course(tmp_path / "course", DATA / "toy_course")
    server = started(Server(tmp_path, GRADER_COURSE=course, GRADER_TIMEZONE="America/Chicago"))
    page = new_page(browser)
    page.goto(server.link)
    click(page, "People", "link")
    page.locator("input[type=file]").set_input_files(DATA / "rosters/canvas.csv")
    click(page, "Preview")
    expect(page.get_by_role("row", name="Müller")).to_contain_text("00123")
    page.get_by_label("Student IDs").select_option("0")
    expect(page.get_by_role("row", name="Müller")).not_to_contain_text("00123")
    page.get_by_label("Student IDs").select_option("")
    expect(page.get_by_role("row", name="Müller")).to_contain_text("00123")
    click(page, "Import 2 students")
    with page.expect_download() as invitations:
        click(page, "Download invitation links")
    _, sam, zoe = csv.reader(invitations.value.path().read_text("utf-8-sig").splitlines())

    zoes_page = new_page(browser)
    accept(zoes_page, zoe[2])
    zoes_page.goto(f"{server.url}/account")
    click(zoes_page, "Make a token")
    zoes_client = server.client(zoes_page.locator(".notice code").inner_text())
    send_base(zoes_client, BASE.replace(b"split()", b"split('  ')"))

    page.goto(f"{server.url}/dashboard/modules/base/policy")
    page.get_by_label("Deadline: the last minute").fill("2099-07-01T23:59")
    click(page, "Save the policy")
    zoes_page.goto(server.url)
    expect(
        zoes_page.get_by_text("Due Wed 01 Jul 2099, 23:59 (America/Chicago, UTC-05:00)")
    ).to_be_visible()

    before = zoes_client.get("/api/v1/course").json()["version"]
    with (course / "reference/base/test_base.py").open("a") as catalog:
        catalog.write('\n\ndef test_tabs():\n    assert split("a\\tb") == ["a", "b"]\n')
    eventually(lambda: zoes_client.get("/api/v1/course").json()["version"] != before)
    page.goto(f"{server.url}/dashboard/modules/base/catalog")
    click(page, "Regrade everyone")
    expect(page.locator("h1")).to_have_text("Regrade of base: finished")
    expect(page.get_by_role("row", name="zoe@example.edu")).to_contain_text("100% → 50%")
    click(page, "100% → 50%", "link")
    expect(page.get_by_text("Before a regrade")).to_contain_text("PASS base")
    page.get_by_label("Write to the student").fill("Think about tabs.")
    click(page, "Add comment")
    zoes_page.goto(page.url)
    expect(zoes_page.get_by_text("Think about tabs.")).to_be_visible()

    page.goto(f"{server.url}/dashboard/people?q={sam[0]}")
    click(page, "O'Neil", "link")
    base = page.get_by_role("region", name="base", exact=True)
    base.get_by_text("Extend, override or regrade").click()
    base.get_by_label("Override").fill("80")
    base.get_by_label("Reason").fill("Handed in on paper")
    click(base, "Save")
    page.goto(f"{server.url}/dashboard/gradebook")
    with page.expect_download() as gradebook:
        click(page, "Gradebook for Canvas", "link")
    assert gradebook.value.path().read_text("utf-8-sig").splitlines()[2:] == [
        '"Müller, Zoë",501,00123,zoe@example.edu,Lab A,50.00,',
        '"O\'Neil, Sam",502,00456,sam@example.edu,Lab B,80.00,',
    ]
    assert page.complaints == zoes_page.complaints == []


def test_the_demo_is_labelled_kept_apart_and_really_graded(started, tmp_path):
    server = started(Server(tmp_path, "--demo", GRADER_COURSE=DATA / "toy_course"))
    visitor = server.client()
    assert "these students are made up" in visitor.get(server.link, follow_redirects=True).text
    assert [path.name for path in tmp_path.iterdir()] == ["demo"]
    student = server.client()
    student.get(server.process.stdout.readline().split()[-1])
    eventually(lambda: "PASS" in visitor.get("/submissions?state=done").text)
    eventually(lambda: "regrade request" in visitor.get("/dashboard/requests?state=answered").text)
    assert "Names that say little" in student.get("/modules/base").text
    assert "draft" in visitor.get("/courses/next-year/").text
