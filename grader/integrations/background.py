"""What a server does for other systems, beside its requests."""

from contextlib import ExitStack, closing
from functools import partial

from grader.classroom.jobs.courier import Courier
from grader.classroom.jobs.periodic import PeriodicCallback
from grader.classroom.service import Service
from grader.classroom.storage.tables import Message
from grader.integrations import mail
from grader.integrations.lti.scores import ScoreSender
from grader.integrations.lti.syncing import sync_what_is_due

_LOOK_FOR_SYNCS_SECONDS = 2
_GRADES_AT_ONCE = 3


def start(service: Service) -> ExitStack:
    with ExitStack() as stack:
        if service.settings.sends_mail:
            stack.callback(mail.courier(service).start().close)
        sender = stack.enter_context(closing(ScoreSender()))
        grades = Courier(service, [Message.GRADE], sender)
        stack.callback(grades.start(_GRADES_AT_ONCE).close)
        sync = partial(sync_what_is_due, service)
        stack.callback(PeriodicCallback("roster sync", _LOOK_FOR_SYNCS_SECONDS, sync).close)
        return stack.pop_all()
