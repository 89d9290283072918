"""Mail by SMTP, through the outbox."""

from functools import partial

from grader.classroom.jobs.courier import Courier
from grader.classroom.service import Service
from grader.classroom.storage.tables import MAIL
from grader.integrations.mail.sending import send
from grader.integrations.mail.smtp import MailServer


def courier(service: Service) -> Courier:
    """It is not started. Settings with which no mail could go are refused here."""
    return Courier(service, MAIL, partial(send, MailServer(service.settings)))
