from urllib.parse import urlencode

import pytest
from fastapi.responses import JSONResponse, Response
from typer.testing import CliRunner

from grader.cli.staff import app
from grader.errors import UsageError
from grader.integrations.lti.connection import check_url
from tests.support.linked import Linked
from tests.support.lms import DEPLOYMENT, REGISTRATION_TOKEN, SPEC
from tests.support.toy import send_base


@pytest.fixture
def lti(empty_site, monkeypatch):
    monkeypatch.setenv("GRADER_DATABASE_URL", empty_site.database_url)
    monkeypatch.setenv("GRADER_PUBLIC_URL", "http://testserver")
    return lambda *words: CliRunner().invoke(app, ["lti", *words], catch_exceptions=False).stdout


@pytest.mark.parametrize(
    "url",
    [
        "http://lms.example.edu/",
        "javascript:alert(1)",
        "https://",
        "http://127.0.0.1.example.edu",
        "http://[",
        "",
    ],
)
def test_only_tls_leaves_this_machine(url):
    with pytest.raises(UsageError, match="https"):
        check_url(url)


def test_a_platform_registers_itself_once_by_an_invitation(empty_site, other_lms, lti):
    url, browser = lti("invite", "Moodle", "--trust", "@Example.EDU").strip(), empty_site.client()
    query = {
        "openid_configuration": f"{other_lms.url}/configuration",
        "registration_token": REGISTRATION_TOKEN,
    }
    asking = f"?{urlencode(query)}"
    assert browser.get(f"/lti/register/guess{asking}").status_code == 404
    assert browser.get(url).status_code == 422 and other_lms.calls == []
    for answer in (Response("No", 401), Response("<p>"), JSONResponse({}), JSONResponse([])):
        other_lms.trouble = lambda asked, answer=answer: answer
        assert browser.get(url + asking).status_code == 502

    other_lms.trouble = lambda asked: None
    assert "Moodle is registered" in browser.get(url + asking).text
    assert other_lms.registered["redirect_uris"] == ["http://testserver/lti/launch"]
    assert f"{SPEC}/lti-ags/scope/score" in other_lms.registered["scope"].split()
    assert DEPLOYMENT in lti("list") and "trusted for     example.edu" in lti("list")
    assert browser.get(url + asking).status_code == 404
    (key,) = browser.get("/lti/keys").json()["keys"]
    assert set(key) == {"kty", "kid", "n", "e", "alg", "use"}


def test_a_platform_is_added_changed_and_removed_by_hand(empty_site, other_lms, lti):
    assert "http://testserver/lti/keys" in lti("urls")
    details = {k: v for k, v in other_lms.details.items() if k != "deployments"}
    options = [f"--{name.replace('_', '-')}={value}" for name, value in details.items()]
    assert "every launch is refused" in lti("add", "Canvas", *options)
    for words, wrong in {
        "registered already": ["add", "Other", *options],
        "already a platform": ["invite", "canvas"],
        "https": ["change", "Canvas", "--token-url", "http://lms.example.edu/token"],
        "not a domain": ["change", "Canvas", "--trust", "*"],
        "not among": ["change", "Canvas", "--remove", "--deployment", "1"],
        "There is: Canvas": ["change", "Moodle"],
    }.items():
        with pytest.raises(UsageError, match=words):
            lti(*wrong)
    lti("change", "canvas", "--deployment", DEPLOYMENT, "--trust", "example.edu, example.org")
    assert "example.org" not in lti("change", "Canvas", "--remove", "--trust", "example.org")

    other_lms.add_tool("http://testserver")
    linked = Linked(empty_site, other_lms)
    linked.launch(ada := linked.course.add("Ada"), linked.add_assignment())
    send_base(client := linked.client_of(ada))
    assert len(empty_site.query("SELECT * FROM deliveries")) == 1
    lti("remove", "Canvas", "--yes")
    assert empty_site.query("SELECT id FROM deliveries UNION SELECT id FROM identities") == []
    assert client.get("/api/v1/modules/base").json()["grade"] == 1
