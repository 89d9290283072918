"""Against aiosmtpd."""

import socket
from contextlib import ExitStack, closing
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from grader.cli.mail import app
from grader.errors import UsageError
from grader.integrations import mail
from grader.integrations.mail import smtp
from grader.integrations.mail.messages import Letter, Mailbox
from grader.settings import Settings
from tests.support.mail import Inbox, certificate

LOGIN = {"smtp_user": "grader", "smtp_password": "open sesame"}


@pytest.fixture
def inbox():
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(closing(Inbox(**options)))


@pytest.fixture
def trusted(tmp_path, monkeypatch):
    context, file = certificate(tmp_path)
    monkeypatch.setenv("SSL_CERT_FILE", str(file))
    return context


def send(inbox, to="ada@example.edu", **settings):
    server = smtp.MailServer(Settings(**inbox.settings(**settings)))
    return server.send(Letter(Mailbox.of("Ada", to), "Hello", ["One", ".", "Twö"]))


@pytest.mark.parametrize(
    ("security", "password"), [("starttls", "open sesame"), ("starttls", "Sésame"), ("tls", "x")]
)
def test_mail_goes_encrypted_after_a_login(inbox, trusted, security, password):
    box = inbox(**{security: trusted}, login=("grader", password))
    answer = send(box, smtp_security=security, smtp_user="grader", smtp_password=password)
    [arrived] = box.mails
    assert (answer, box.logins) == ("250 Queued as 7", [("grader", password)])
    assert (arrived.sender, arrived.to) == ("grader@example.edu", "ada@example.edu")
    assert arrived.is_encrypted and arrived.text.split() == ["One", ".", "Twö"]


def test_without_starttls_neither_the_password_nor_the_mail_is_sent(inbox):
    box = inbox(login=tuple(LOGIN.values()))
    with pytest.raises(smtp.OutageError, match=r"STARTTLS .* not supported.*GRADER_SMTP_SECURITY"):
        send(box, smtp_security="starttls", **LOGIN)
    assert box.logins == box.mails == []


@pytest.mark.parametrize("security", ["starttls", "tls"])
@pytest.mark.parametrize(("host", "why"), [("127.0.0.1", "self.signed"), ("127.0.0.9", "mismatch")])
def test_a_certificate_must_be_trusted_and_the_servers_own(
    inbox, tmp_path, monkeypatch, security, host, why
):
    context, file = certificate(tmp_path, host)
    if why == "mismatch":
        monkeypatch.setenv("SSL_CERT_FILE", str(file))
    box = inbox(**{security: context}, login=tuple(LOGIN.values()))
    with pytest.raises(smtp.OutageError, match=f"cannot be trusted: .*{why}"):
        send(box, smtp_security=security, **LOGIN)
    assert box.logins == box.mails == []


@pytest.mark.parametrize(
    ("login", "words"),
    [
        (LOGIN, "refused the login: 535"),
        (LOGIN | {"smtp_password": "é"}, "login: 535"),
        ({}, "530"),
    ],
)
def test_a_wrong_or_missing_login_is_an_outage(inbox, trusted, login, words):
    box = inbox(starttls=trusted, login=("grader", "another"))
    with pytest.raises(smtp.OutageError, match=words):
        send(box, smtp_security="starttls", **login)


def test_tls_to_a_plain_port_names_the_setting(inbox):
    with pytest.raises(smtp.OutageError, match="GRADER_SMTP_SECURITY"):
        send(inbox(), smtp_security="tls")


@pytest.mark.parametrize(
    ("step", "answer", "kind", "words"),
    [
        ("MAIL", "550 Not you", smtp.OutageError, "refused our address: 550 Not you"),
        ("RCPT", "450 Greylisted", smtp.DeferredError, "ada@example.edu: 450 Greylisted"),
        ("RCPT", "550 Unknown", smtp.RefusedError, "ada@example.edu: 550 Unknown"),
        ("RCPT", "421 ada@example.edu Bye", smtp.OutageError, "takes no mail: 421 ... Bye"),
        ("DATA", "452 Full", smtp.DeferredError, "452 Full"),
        ("DATA", "554 Spam", smtp.RefusedError, "554 Spam"),
        ("DATA", None, smtp.UnansweredError, "cannot be used"),
    ],
)
def test_each_answer_has_its_meaning(inbox, step, answer, kind, words):
    (box := inbox()).answers[step] = answer
    with pytest.raises(kind) as raised:
        send(box)
    assert raised.type is kind and words in str(raised.value)


def test_a_server_that_is_away_or_silent_is_an_outage(inbox, monkeypatch):
    monkeypatch.setattr(smtp, "TIMEOUT_SECONDS", 0.05)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        port = silent.getsockname()[1]
        with pytest.raises(smtp.OutageError, match=f"127.0.0.1:{port} .*refused"):
            send(inbox(), smtp_port=port)
        silent.listen()
        with pytest.raises(smtp.OutageError, match="timed out"):
            send(inbox(), smtp_port=port)


@pytest.mark.parametrize(("security", "port"), [("starttls", 587), ("tls", 465), ("none", 25)])
def test_the_port_follows_the_security(inbox, monkeypatch, security, port):
    def refuse(address, *_):
        raise OSError(f"asked for {address}")

    monkeypatch.setattr(socket, "create_connection", refuse)
    with pytest.raises(smtp.OutageError, match=rf"asked for \('127.0.0.1', {port}\)"):
        send(inbox(), smtp_security=security, smtp_port=None)


def test_international_addresses_go_where_they_can(inbox):
    modern, old = inbox(), inbox(enable_SMTPUTF8=False)
    send(modern, "用户@example.edu"), send(old, "ada@bücher.example")
    assert modern.mails[0].to == "用户@example.edu" and "<用户@".encode() in modern.mails[0].raw
    assert old.mails[0].to == "ada@xn--bcher-kva.example"
    with pytest.raises(smtp.RefusedError, match="no address like 用户@"):
        send(old, "用户@example.edu")


@pytest.mark.parametrize("sender", ["Grader", "a@x.edu, b@x.edu", "G <a@x.edu", "é@example.edu"])
def test_a_bad_sender_stops_the_start(inbox, sender):
    service = SimpleNamespace(settings=Settings(**inbox().settings(mail_from=sender)))
    with pytest.raises(UsageError, match="GRADER_MAIL_FROM must be like"):
        mail.courier(service)


def test_the_operator_sends_a_trial_and_reads_the_answer(inbox):
    box = inbox()
    env = {f"GRADER_{name.upper()}": str(value) for name, value in box.settings().items()}
    ran = CliRunner().invoke(app, ["ada@example.edu"], env=env)
    assert ran.output == "The mail server took it: 250 Queued as 7\n"
    assert [each.to for each in box.mails] == ["ada@example.edu"]
    off = CliRunner().invoke(app, ["ada@example.edu"])
    assert "GRADER_SMTP_HOST is not set" in str(off.exception)
