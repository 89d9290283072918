"""A letter as the bytes of a mail, in which names and titles stay text.

Headers are encoded here and set raw. Given a plain string, `email` decodes what looks like an
encoded word, line breaks and all, and some of its releases lose a name's quotes as they fold it.
"""

import re
from dataclasses import dataclass
from email import policy, utils
from email.header import Header
from email.message import EmailMessage
from typing import Self

from email_validator import EmailNotValidError, validate_email

from grader.classroom.storage.tables import now
from grader.errors import UsageError
from grader.text import clean

_MAX_LINE_CHARS = 300
_POLICY = policy.SMTPUTF8.clone(cte_type="7bit", refold_source="none")


@dataclass(frozen=True)
class Mailbox:
    name: str
    address: str
    """Its domain is in ASCII."""

    @classmethod
    def of(cls, name: str, email: str) -> Self:
        try:
            # The library refuses names such as localhost and school.local, which a relay may know.
            checked = validate_email(f"{email}.example", check_deliverability=False)
        except EmailNotValidError as error:
            raise UsageError(f"{email[:80]!r} is not an email address. {error}") from error
        domain = checked.ascii_domain.removesuffix(".example")
        return cls(one_line(name), f"{email.rpartition('@')[0]}@{domain}")

    @classmethod
    def parse(cls, text: str) -> Self:
        """From `address` or `Name <address>`."""
        if named := re.fullmatch(r"([^<>]*)<([^<>]*)>", text.strip()):
            return cls.of(utils.unquote(named[1].strip()), named[2])
        return cls.of("", text.strip())

    def as_header(self) -> str:
        if not self.name:
            return self.address
        name = f'"{utils.quote(self.name)}"' if _is_plain(self.name) else _encoded(self.name)
        gap = " " if len(name + self.address) < 68 else "\n "
        return f"{name}{gap}<{self.address}>"


@dataclass(frozen=True)
class Letter:
    to: Mailbox
    subject: str
    paragraphs: list[str]

    def as_bytes(self, sender: Mailbox) -> bytes:
        message, subject = EmailMessage(_POLICY), one_line(self.subject)
        headers = {
            "From": sender.as_header(),
            "To": self.to.as_header(),
            "Subject": subject if _is_plain(subject) else _encoded(subject),
            "Date": utils.format_datetime(now()),
            "Message-ID": utils.make_msgid(domain=sender.address.rpartition("@")[2]),
            "Auto-Submitted": "auto-generated",
        }
        for name, value in headers.items():
            message.set_raw(name, value)
        text = "\n\n".join(" ".join(each.split()) for each in self.paragraphs)
        message.set_content(clean(text))
        return message.as_bytes()


def one_line(text: str) -> str:
    return clean(" ".join(text.split())[:_MAX_LINE_CHARS])


def _is_plain(text: str) -> bool:
    return text.isascii() and "=?" not in text


def _encoded(text: str) -> str:
    return Header(text, "utf-8", header_name="Subject").encode(maxlinelen=76)
