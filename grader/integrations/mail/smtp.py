"""Hands a letter to the operator's mail server."""

import base64
import contextlib
import ipaddress
import smtplib
import ssl
from collections.abc import Iterator
from urllib.parse import urlsplit

from grader.errors import ServerError, UsageError
from grader.integrations.mail.messages import Letter, Mailbox, one_line
from grader.settings import Settings

PORTS = {"starttls": 587, "tls": 465, "none": 25}
TIMEOUT_SECONDS = 30.0
# The server is closing, or wants a login. Neither is the fault of one letter.
_OF_THE_SERVER = (421, 530)


class RefusedError(ServerError):
    """The server will never take this letter."""


class DeferredError(ServerError):
    """The server may take this letter later."""


class OutageError(ServerError):
    """No letter can go just now."""


class UnansweredError(OutageError):
    """The letter was handed over, and may have arrived."""


class MailServer:
    def __init__(self, settings: Settings) -> None:
        if not (settings.smtp_host and settings.mail_from and settings.public_url):
            raise UsageError("This site sends no mail: GRADER_SMTP_HOST is not set.")
        try:
            self.sender = Mailbox.parse(settings.mail_from)
            if not self.sender.address.isascii():
                raise UsageError("Not every server takes other letters than ASCII before the @.")
        except UsageError as error:
            form = "grader@example.edu, or Grader <grader@example.edu>"
            raise UsageError(f"GRADER_MAIL_FROM must be like {form}. {error}") from error
        self._settings, self._host = settings, settings.smtp_host
        self._port = settings.smtp_port or PORTS[settings.smtp_security]
        self._own_name = _as_greeting(urlsplit(settings.public_url).hostname or "")
        self._tls = None if settings.smtp_security == "none" else ssl.create_default_context()

    def send(self, letter: Letter) -> str:
        """Returns the server's answer."""
        content, to = letter.as_bytes(self.sender), letter.to.address
        trouble = OutageError
        try:
            with self._connection() as smtp:
                if not (to.isascii() or smtp.has_extn("smtputf8")):
                    raise RefusedError(f"The mail server takes no address like {to} (no SMTPUTF8).")
                code, words = smtp.mail(self.sender.address, [] if to.isascii() else ["SMTPUTF8"])
                if code != 250:
                    raise OutageError(f"The mail server refused our address: {_said(code, words)}")
                # `rcpt` would parse the address once more, and may make another of it.
                _check(to, *smtp.docmd("RCPT", f"TO:<{to}>"))
                trouble = UnansweredError
                try:
                    return _check(to, *smtp.data(content))
                except smtplib.SMTPDataError as error:
                    raise _failure(to, error.smtp_code, error.smtp_error) from error
        except (OSError, UnicodeError) as error:  # The errors of smtplib and ssl are among them.
            where = f"The mail server at {self._host}:{self._port}"
            raise trouble(f"{where} {_what_happened(error)}") from error

    @contextlib.contextmanager
    def _connection(self) -> Iterator[smtplib.SMTP]:
        security, where = self._settings.smtp_security, (self._host, self._port, self._own_name)
        if security == "tls":
            smtp: smtplib.SMTP = smtplib.SMTP_SSL(
                *where, timeout=TIMEOUT_SECONDS, context=self._tls
            )
        else:
            smtp = smtplib.SMTP(*where, timeout=TIMEOUT_SECONDS)
        with contextlib.closing(smtp):
            try:
                if security == "starttls":
                    self._start_tls(smtp)
                smtp.ehlo_or_helo_if_needed()
                self._log_in(smtp)
                yield smtp
            finally:
                # What has been accepted stays so, however the server takes its leave.
                with contextlib.suppress(OSError):
                    smtp.quit()

    def _start_tls(self, smtp: smtplib.SMTP) -> None:
        try:
            smtp.starttls(context=self._tls)
        except smtplib.SMTPNotSupportedError as error:
            raise smtplib.SMTPNotSupportedError(f"{error} See GRADER_SMTP_SECURITY.") from error

    def _log_in(self, smtp: smtplib.SMTP) -> None:
        if not (self._settings.smtp_user and self._settings.smtp_password):
            return
        user, password = self._settings.smtp_user, self._settings.smtp_password.get_secret_value()
        if (user + password).isascii():
            smtp.login(user, password)
            return
        # smtplib takes only ASCII, though the protocol has UTF-8.
        plain = base64.b64encode(f"\0{user}\0{password}".encode()).decode()
        code, words = smtp.docmd("AUTH", f"PLAIN {plain}")
        if code != 235:
            raise smtplib.SMTPAuthenticationError(code, words)


def _check(to: str, code: int, words: bytes) -> str:
    if code // 100 != 2:
        raise _failure(to, code, words)
    return _said(code, words)


def _failure(to: str, code: int, words: bytes | str) -> ServerError:
    said = _said(code, words)
    if code in _OF_THE_SERVER:
        # This is shown beside other people's mail too.
        return OutageError(f"The mail server takes no mail: {said.replace(to, '...')}")
    if code // 100 == 5:
        return RefusedError(f"The mail server refused the mail to {to}: {said}")
    return DeferredError(f"The mail server put off the mail to {to}: {said}")


def _what_happened(error: Exception) -> str:
    match error:
        case smtplib.SMTPAuthenticationError():
            return f"refused the login: {_said(error.smtp_code, error.smtp_error)}"
        case smtplib.SMTPResponseException():
            return f"answered: {_said(error.smtp_code, error.smtp_error)}"
        case ssl.SSLCertVerificationError():
            return f"has a certificate that cannot be trusted: {error.verify_message}"
        case ssl.SSLError():
            return f"did not agree on TLS. Check GRADER_SMTP_SECURITY and the port: {error.reason}"
    return f"cannot be used: {one_line(str(error))}"


def _said(code: int, words: bytes | str) -> str:
    text = words.decode(errors="replace") if isinstance(words, bytes) else words
    return one_line(f"{code} {text}")


def _as_greeting(host: str) -> str:
    """Without a name, smtplib would ask the DNS for this machine's at each letter."""
    try:
        return f"[{'IPv6:' * (ipaddress.ip_address(host).version == 6)}{host}]"
    except ValueError:
        return host
