import pytest
from playwright.sync_api import expect

from tests.support import SAMPLES

expect.set_options(timeout=60_000)


def send(page, url, *paths, ref_deps=False):
    page.goto(url)
    form = page.get_by_role("form", name="M03.3")
    form.locator("input[type=file]").set_input_files(paths)
    form.get_by_role("checkbox").set_checked(ref_deps)
    form.get_by_role("button", name="Grade").click()


@pytest.mark.parametrize("javascript", [True, False])
def test_a_student_signs_in_sends_a_file_and_reads_the_verdicts(server, browser, javascript):
    page = browser.new_context(java_script_enabled=javascript).new_page()
    page.goto(server.url)
    page.get_by_label("Your token").fill(server.add_user(f"page{javascript}@example.edu"))
    page.get_by_role("button", name="Sign in").click()
    send(page, server.url, SAMPLES / "blocked/qr.py")
    expect(page.locator("h1")).to_have_text("BLOCKED M03.3 needs M07.0")
    send(page, server.url, SAMPLES / "wrong/qr.py", ref_deps=True)
    expect(page.get_by_role("heading", name="A zero pivot has no sign")).to_be_visible()


def test_the_printed_link_works_once_and_forms_need_their_token(server):
    visitor = server.client()
    assert visitor.get(server.link, follow_redirects=True).status_code == 200
    assert server.client().get(server.link).status_code == 404
    forged = visitor.post("/submissions", data={"module": "M03.3"}, files={"files": ("qr.py", b"")})
    assert forged.status_code == 403
