"""The public URL, and whose word is taken for a client's address."""

from contextlib import closing

import pytest

from grader.errors import UsageError
from grader.settings import Settings, read_settings
from tests.classroom.accounts.test_accounts import PASSWORD, invitation
from tests.support.commands import call_command
from tests.support.listening import Listening
from tests.support.paths import TOY
from tests.support.server import Server

PUBLIC = "https://grader.example.edu"


def test_links_cookies_and_the_origin_check_follow_the_public_url(tmp_path, started):
    server = started(
        Server(tmp_path, GRADER_COURSE=TOY, GRADER_PUBLIC_URL=f"{PUBLIC.upper()}:443/")
    )
    assert server.link.startswith(f"{PUBLIC}/enter/")
    assert server.client().get("/account/").headers["Location"] == f"{PUBLIC}/account"
    for command in ("add", "link"):
        done = call_command("grader", "user", command, "ada@example.edu", **server.settings)
        assert f"{PUBLIC}/welcome/mg_" in done.stdout
    assert f"{PUBLIC}/welcome/" in server.instructor.post("/api/v1/invitations.csv").text

    link = invitation(server, server.new_client())
    assert link.startswith(f"{PUBLIC}/welcome/")

    def welcome(origin):
        return server.client().post(
            link.removeprefix(PUBLIC), data={"password": PASSWORD}, headers={"Origin": origin}
        )

    for other in (server.url, PUBLIC.replace("https", "http")):
        assert welcome(other).status_code == 403
    assert "Secure" in welcome(PUBLIC).headers["Set-Cookie"]


@pytest.mark.integration
@pytest.mark.parametrize(
    ("ours", "uvicorns", "address"),
    [
        (None, None, "10.0.0.5"),
        ("127.0.0.1, 10.0.0.0/24,", None, "198.51.100.7"),
        (None, "127.0.0.1,10.0.0.5", "198.51.100.7"),
        ("10.0.0.5", "*", "127.0.0.1"),
    ],
)
def test_only_trusted_proxies_name_the_client(site_on, monkeypatch, ours, uvicorns, address):
    for name, value in (("GRADER_TRUSTED_PROXIES", ours), ("FORWARDED_ALLOW_IPS", uvicorns)):
        monkeypatch.setenv(name, value) if value else monkeypatch.delenv(name, raising=False)
    site = site_on("sqlite")
    user = site.new_client()
    with closing(Listening(site.service, Settings())) as live:
        live.client.post(
            invitation(site, user).removeprefix("http://testserver"),
            data={"password": PASSWORD},
            headers={"X-Forwarded-For": "192.0.2.1, 198.51.100.7, 10.0.0.5"},
        )
    assert user.get("/api/v1/me").json()["access"][-1]["label"] == f"from {address}"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("GRADER_PUBLIC_URL", "grader.example.edu"),
        ("GRADER_PUBLIC_URL", "ftp://grader.example.edu"),
        ("GRADER_PUBLIC_URL", "https://example.edu/grader"),
        ("GRADER_PUBLIC_URL", "https://me@example.edu"),
        ("GRADER_TRUSTED_PROXIES", "*"),
        ("GRADER_TRUSTED_PROXIES", "10.0.0.5,0.0.0.0/0"),
        ("GRADER_TRUSTED_PROXIES", "proxy.example.edu"),
        ("GRADER_TRUSTED_PROXIES", "10.0.0.5/24"),
    ],
)
def test_a_setting_that_would_not_work_is_refused(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(UsageError, match=name):
        read_settings()
