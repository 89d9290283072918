"""Names and titles stay text in headers."""

import email
from email.header import decode_header, make_header
from email.utils import getaddresses, parsedate_to_datetime

import pytest

from grader.classroom.accounts.mailboxes import is_made_up
from grader.classroom.storage.tables import now
from grader.errors import UsageError
from grader.integrations.mail.messages import Letter, Mailbox

HEADERS = ["From", "To", "Subject", "Date", "Message-ID", "Auto-Submitted"]
OF_THE_BODY = ["Content-Type", "Content-Transfer-Encoding", "MIME-Version"]
AS_THEY_ARE = [
    "Lovelace, Ada",
    'Ada "The Countess" \\ Lovelace',
    "eve@example.org, <eve@example.org>; (x) group:",
    "=?utf-8?q?Ada=0D=0ABcc:_eve@example.org?=",
    "Núñez, " + "José María " * 15 + "<eve@example.org>, Z",
    "Long, " * 32 + "name",
    "王" * 200,
    "x" * 200,
]
BREAKS = ["\r\n", "\n", "\r", "\x0b", "\x0c", "\x1c", "\x85", "\u2028", "\u2029", "\r\n\r\n"]


@pytest.mark.parametrize(
    ("typed", "shown"),
    [(text, text) for text in AS_THEY_ARE]
    + [(f"Ada{each}Bcc: eve@example.org", "Ada Bcc: eve@example.org") for each in BREAKS]
    + [("Ada\0\ud800", "Ada\ufffd\ufffd")],
    ids=lambda text: ascii(text[:12]),
)
def test_a_name_and_a_title_stay_text(typed, shown):
    letter = Letter(Mailbox.of(typed, "ada@example.edu"), typed, [typed, "End"])
    raw = letter.as_bytes(Mailbox.of(typed, "grader@example.edu"))
    assert raw.isascii() and max(map(len, raw.split(b"\r\n"))) < 998
    assert raw.count(b"\n") == raw.count(b"\r") == raw.count(b"\r\n")
    message = email.message_from_bytes(raw)
    assert message.keys() == HEADERS + OF_THE_BODY
    unfolded = {name: value.replace("\r\n", "") for name, value in message.items()}
    assert str(make_header(decode_header(unfolded["Subject"]))) == shown
    for header, address in (("To", "ada@example.edu"), ("From", "grader@example.edu")):
        [(name, found)] = getaddresses([unfolded[header]])
        assert (str(make_header(decode_header(name))), found) == (shown, address)
    assert message.get_payload(decode=True).decode().splitlines() == [shown, "", "End"]


def test_a_mail_has_a_date_and_an_id_of_its_own_and_asks_for_no_automatic_reply():
    letter, sender = Letter(Mailbox("", "a@example.edu"), "S", ["T"]), Mailbox("", "g@example.edu")
    one, two = (email.message_from_bytes(letter.as_bytes(sender)) for _ in range(2))
    assert abs((now() - parsedate_to_datetime(one["Date"])).total_seconds()) < 60
    assert one["Message-ID"].endswith("@example.edu>") and one["Message-ID"] != two["Message-ID"]
    assert one["Auto-Submitted"] == "auto-generated"


@pytest.mark.parametrize(
    ("text", "name", "address"),
    [
        ("grader@localhost", "", "grader@localhost"),
        (' "Grader, CS" <g@example.edu> ', "Grader, CS", "g@example.edu"),
        ("Prüfer <g@bücher.example>", "Prüfer", "g@xn--bcher-kva.example"),
    ],
)
def test_a_sender_may_have_a_name(text, name, address):
    assert Mailbox.parse(text) == Mailbox(name, address)


@pytest.mark.parametrize("address", ["a,b@example.edu", "a<b@example.edu>", "a@b@c", "a@", "a\n@b"])
def test_what_could_be_read_as_another_address_is_refused(address):
    with pytest.raises(UsageError, match="is not an email address"):
        Mailbox.of("", address)


def test_made_up_addresses_are_known():
    made_up = ["instructor@localhost", "a@placeholder.invalid", "erased person 3"]
    assert all(map(is_made_up, made_up))
    assert not any(map(is_made_up, ["a@invalid.edu", "localhost@example.edu", "a@school.local"]))
