"""A page as a browser without scripts would read it and send it back."""

import html
import re
from html.parser import HTMLParser


class _Forms(HTMLParser):
    def __init__(self):
        super().__init__()
        self.by_action, self._open = {}, None

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag == "form":
            self._fields = self.by_action[given.get("action", "")] = {}
        elif tag == "input" and (
            given.get("type") not in ("checkbox", "file") or "checked" in given
        ):
            self._fields.setdefault(given["name"], []).append(given.get("value") or "")
        elif tag in ("select", "textarea") and hasattr(self, "_fields"):
            self._name, self._open = given["name"], tag
            self._fields[self._name] = [""] if tag == "textarea" else []
        elif tag == "option" and ("selected" in given or not self._fields[self._name]):
            self._fields[self._name] = [given.get("value")]

    def handle_data(self, data):
        if self._open == "textarea":
            self._fields[self._name] = [data.removeprefix("\n")]

    def handle_endtag(self, tag):
        self._open = None


def forms_in(page):
    """By action: each field's values."""
    reader = _Forms()
    reader.feed(page.text)
    return reader.by_action


def send_form(client, page, action, **changes):
    return client.post(action, data=forms_in(page)[action] | changes)


def words_of(page):
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", page.text)).split())
