from contextlib import closing

from tests.support.mail import Inbox
from tests.support.paths import TOY
from tests.support.processes import eventually
from tests.support.server import Server


def test_a_server_sends_its_mail_by_itself(started, tmp_path):
    with closing(Inbox()) as inbox:
        settings = {f"GRADER_{name.upper()}": value for name, value in inbox.settings().items()}
        server = started(Server(tmp_path, GRADER_COURSE=TOY, **settings))
        new = {"email": "ada@example.edu"}
        ada = server.instructor.post("/api/v1/people", json=new).json()["id"]
        server.instructor.post(f"/api/v1/mail/invitations/{ada}").raise_for_status()
        (arrived,) = eventually(inbox.take)
        page = server.client().get(arrived.link.removeprefix(settings["GRADER_PUBLIC_URL"]))
        assert "Choose a password" in page.text
