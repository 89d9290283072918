"""A person at a browser, who has no mouse, and whose every page is checked."""

from urllib.parse import urlsplit

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from starlette.routing import compile_path

expect.set_options(timeout=30_000)

PHONE = {"width": 375, "height": 700}
_OVERFLOW = "document.documentElement.scrollWidth - document.documentElement.clientWidth"


def new_page(browser, **options):
    """A page that fails its test on any script error or breach of the content policy."""
    page = browser.new_context(**options).new_page()
    page.complaints = []
    page.on("pageerror", lambda error: page.complaints.append(error))
    page.on("console", lambda line: line.type == "error" and page.complaints.append(line.text))
    return page


class Visitor:
    def __init__(self, browser, routes, checked):
        """`checked` gains each of the `routes` whose page has been checked."""
        self.page = new_page(browser, viewport=PHONE)
        self._routes = {route: compile_path(route)[0] for route in routes}
        self._checked = checked

    def press(self, name, role="button", within=None):
        self.key((within or self.page).get_by_role(role, name=name).first, "Enter")

    def follow(self, *names):
        for name in names:
            with self.page.expect_navigation():
                self.press(name, "link")

    def send(self, name, within=None):
        with self.page.expect_navigation():
            self.press(name, within=within)

    def open(self, summary):
        self.key(self.page.locator("summary", has_text=summary).first, "Enter")

    def tick(self, label):
        self.key(self.page.get_by_label(label).first, "Space")

    def key(self, target, key):
        expect(target).to_be_visible()
        assert target.evaluate("each => (each.focus(), each.tabIndex)") >= 0
        self.page.keyboard.press(key)

    def fill(self, fields, within=None):
        for label, text in fields.items():
            (within or self.page).get_by_label(label).first.fill(text)

    def choose(self, name, content):
        file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
        self.page.locator("input[type=file]").first.set_input_files(file)

    def download(self, name, role="link"):
        with self.page.expect_download() as started:
            self.press(name, role)
        return started.value.path()

    def sees(self, *texts):
        """The page has these, fits a phone, and has no serious finding of axe-core."""
        for text in texts:
            expect(self.page.locator("main")).to_contain_text(text)
        assert self.page.evaluate(_OVERFLOW) <= 0, self.page.url
        found = Axe().run(self.page).response["violations"]
        serious = [each for each in found if each["impact"] in ("serious", "critical")]
        assert not serious, (self.page.url, serious)
        path = "/" + urlsplit(self.page.url).path.removeprefix("/courses/").partition("/")[2]
        for each in (urlsplit(self.page.url).path, path):
            if routes := [route for route, fits in self._routes.items() if fits.match(each)]:
                self._checked.update(routes)
                return
