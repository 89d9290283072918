import re
from collections import Counter
from types import ModuleType

import pytest
from starlette.routing import NoMatchFound

from grader.web import pages
from tests.support.paths import ROOT

TEMPLATES = {path.name: path.read_text() for path in (ROOT / "grader/web").rglob("*.html")}


def test_no_template_spells_a_path_out():
    assert not [name for name, text in TEMPLATES.items() if re.search(r"[=(~] ?[\"']/", text)]


def test_each_link_names_a_route_with_its_parameters(site):
    links = re.findall(r"""url_for\(["'](\w+)["']([^)]*)""", "".join(TEMPLATES.values()))
    assert len(links) > 40
    for route, arguments in links:
        parameters = dict.fromkeys(re.findall(r"(\w+)=", arguments), 1)
        assert not site.app.state.url_for(route, **parameters).startswith("/api/"), route


def test_no_two_pages_share_a_name():
    parts = {
        part
        for part in vars(pages).values()
        if isinstance(part, ModuleType) and hasattr(part, "router")
    }
    names = Counter(route.name for part in parts for route in part.router.routes)
    assert set(names.values()) == {1}


def test_a_parameter_stays_one_piece_of_the_path(site):
    assert site.app.state.url_for("module_page", module="a/{b}?#") == "/modules/a%2F%7Bb%7D%3F%23"
    with pytest.raises(NoMatchFound):
        site.app.state.url_for("module_page")
