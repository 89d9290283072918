"""A mail server on loopback, and a site that sends through it."""

import asyncio
import email
import email.policy
import ipaddress
import re
import secrets
import socket
import ssl
import threading
from datetime import timedelta

from aiosmtpd.smtp import SMTP, AuthResult
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from sqlalchemy import select

from grader.classroom.storage.tables import Credential, Delivery, now
from grader.integrations import mail

FROM, SITE = "Grader <grader@example.edu>", "http://testserver"


class Inbox:
    """`answers` has the answer to a step (MAIL, RCPT or DATA), or to RCPT for one address."""

    def __init__(self, tls=None, starttls=None, login=None, **options):
        self.mails, self.answers, self.logins = [], {}, []
        self._login, self._loop = login, asyncio.new_event_loop()
        self._sessions = []
        options = {"enable_SMTPUTF8": True, "hostname": "mail.test", **options}
        if login:
            options |= {"authenticator": self._check, "auth_required": bool(starttls)}
            options |= {"auth_require_tls": bool(starttls)}

        def session():
            self._sessions.append(SMTP(self, tls_context=starttls, loop=self._loop, **options))
            return self._sessions[-1]

        listener = socket.create_server(("127.0.0.1", 0))
        self.port = listener.getsockname()[1]
        serving = self._loop.create_server(session, sock=listener, ssl=tls)
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self._server = asyncio.run_coroutine_threadsafe(serving, self._loop).result(10)

    def settings(self, **changes):
        where = {"smtp_host": "127.0.0.1", "smtp_port": self.port, "smtp_security": "none"}
        return {**where, "mail_from": FROM, "public_url": SITE, **changes}

    def take(self):
        taken, self.mails = self.mails, []
        return taken

    def close(self):
        async def end():
            self._server.close()
            for session in self._sessions:
                if session.transport and not session.transport.is_closing():
                    session.transport.abort()
            while any(session.transport for session in self._sessions):
                await asyncio.sleep(0.001)

        asyncio.run_coroutine_threadsafe(end(), self._loop).result(10)
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def handle_MAIL(self, server, session, envelope, address, options):
        if "MAIL" not in self.answers:
            envelope.mail_from = address
        return self.answers.get("MAIL", "250 OK")

    async def handle_RCPT(self, server, session, envelope, address, options):
        if not (answer := self.answers.get(address, self.answers.get("RCPT"))):
            envelope.rcpt_tos.append(address)
        return answer or "250 OK"

    async def handle_DATA(self, server, session, envelope):
        arrived = Arrived(envelope, server.transport.get_extra_info("ssl_object") is not None)
        answer = self.answers.get("DATA", "250 Queued as 7")
        if answer is None or answer.startswith("250"):
            self.mails.append(arrived)
        if answer is None:
            server.transport.abort()
        return (answer or "").format(link=arrived.link)

    def _check(self, server, session, envelope, mechanism, given):
        self.logins.append((given.login.decode(), given.password.decode()))
        return AuthResult(success=self.logins[-1] == self._login, handled=False)


class Arrived:
    def __init__(self, envelope, is_encrypted):
        self.raw, self.is_encrypted = envelope.content, is_encrypted
        self.sender, [self.to] = envelope.mail_from, envelope.rcpt_tos
        self.message = email.message_from_string(self.raw.decode(), policy=email.policy.default)
        self.subject, self.text = str(self.message["Subject"]), self.message.get_content()
        self.links = re.findall(r"^http\S+", self.text, re.MULTILINE)
        self.link = self.links[0] if self.links else None


def certificate(folder, host="127.0.0.1"):
    """A server's context, and the file by which a client can trust it."""
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=mail")
    hosts = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address(host))])
    days = now() - timedelta(1), now() + timedelta(1)
    made = x509.CertificateBuilder(name, name, key.public_key(), 1, *days)
    signed = made.add_extension(hosts, False).sign(key, hashes.SHA256())
    pem, file = serialization.Encoding.PEM, folder / f"{host}.pem"
    private = key.private_bytes(
        pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    file.write_bytes(signed.public_bytes(pem) + private)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(file)
    return context, file


class Post:
    """A course of its own on a site that mails to `inbox`."""

    def __init__(self, site, inbox):
        self.inbox, self.courier = inbox, mail.courier(site.service)
        self.site = site.add_course(f"mail-{secrets.token_hex(4)}")
        self.instructor = self.site.instructor

    def deliver(self):
        self.courier.deliver()
        return self.inbox.take()

    def add(self, name="", email=None, by=None):
        """A student who has no way in yet."""
        new = {"email": email or f"new-{secrets.token_hex(4)}@example.edu", "name": name}
        return (by or self.instructor).post("/api/v1/people", json=new).raise_for_status().json()

    def invite(self, person, by=None):
        return (by or self.instructor).post(f"/api/v1/mail/invitations/{person['id']}")

    def listed(self, by=None, **only):
        return (by or self.instructor).get("/api/v1/mail", params=only).json()["items"]

    def pass_time(self, **span):
        """For deliveries and links."""
        times = {
            Delivery: ("posted_at", "due_at", "sent_at"),
            Credential: ("created_at", "expires_at"),
        }
        with self.site.service.sessions.begin() as db:
            links = select(Credential).filter_by(purpose="PASSWORD")
            for row in [*db.scalars(select(Delivery)), *db.scalars(links)]:
                for name in times[type(row)]:
                    setattr(row, name, (was := getattr(row, name)) and was - timedelta(**span))

    def live_links(self, email):
        theirs = f"account_id = (SELECT id FROM accounts WHERE email = '{email}')"
        found = f"SELECT id FROM credentials WHERE purpose = 'PASSWORD' AND {theirs}"
        return len(self.site.query(found))

    def use(self, link, password):
        return self.site.client().post(link, data={"password": password})

    def sign_in(self, email, password):
        """A browser's client, or None if they are refused."""
        answer = (client := self.site.client()).post(
            "/sign-in", data={"email": email, "password": password}
        )
        return client if answer.status_code == 303 else None
