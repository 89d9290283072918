"""What each mail says. None has a grade or a comment: those are read on the site."""

from dataclasses import dataclass

from grader.classroom.accounts.invitations import Way
from grader.course.model import Module
from grader.settings import Settings

Words = tuple[str, list[str]]
"""A subject, and paragraphs."""

_NO_REPLY = "This mail was sent automatically. With questions, turn to the course's staff."


@dataclass(frozen=True)
class Letterhead:
    title: str
    url: str
    """The course's, without a slash at its end."""


def invitation(head: Letterhead, settings: Settings, email: str, way: Way, secret: str) -> Words:
    home, link, reset = (
        f"{head.url}/",
        f"{head.url}/welcome/{secret}",
        f"{settings.public_url}/reset",
    )
    once = "The link works once, for 14 days. Do not pass it on."
    forgotten = [
        "If you have forgotten the password, or never chose one, ask for a link here:",
        reset,
    ] * settings.passwords
    steps = {
        Way.SIGN_ON: [f"Open this page, and sign in with {settings.oidc_name}, as {email}:", home],
        Way.SIGN_IN: [
            f"You have an account, as {email}. Sign in as before, and the course is there:",
            home,
            *forgotten,
        ],
        Way.JOIN: [
            f"You have an account, as {email}. To join, open this link and sign in as before:",
            link,
            once,
            *forgotten,
        ],
        Way.CHOOSE_PASSWORD: [f"Open this link, and choose a password for {email}:", link, once],
    }
    first = f"You are invited to {head.title}, where you hand in your work and see its results."
    return f"Your invitation to {head.title}", [first, *steps[way], _NO_REPLY]


def reset(settings: Settings, email: str, secret: str) -> Words:
    return "Choose a new password for the grader", [
        f"Someone has asked for a new password for {email}. To choose one, open this link:",
        f"{settings.public_url}/welcome/{secret}",
        "The link works once, for an hour. Do not pass it on.",
        "If it was not you who asked, do nothing. Your account stays as it is.",
    ]


def no_password(settings: Settings, email: str) -> Words:
    return "How to sign in to the grader", [
        f"Someone has asked for a new password for {email}, which needs none. "
        f"Open this page, and sign in with {settings.oidc_name}:",
        f"{settings.public_url}/sign-in",
        "If it was not you who asked, do nothing.",
    ]


def marks(head: Letterhead, module: Module, submission_id: str, is_first: bool) -> Words:
    state = "are published" if is_first else "have been updated"
    return f"{head.title}: your marks for {module.id} {state}", [
        f"Your marks for {module.id} ({module.manifest.title}) in {head.title} {state}. "
        "Read them here:",
        f"{head.url}/submissions/{submission_id}",
        _NO_REPLY,
    ]


def answer(head: Letterhead, module: Module, submission_id: str) -> Words:
    return f"{head.title}: staff have answered you on {module.id}", [
        f"The staff of {head.title} have answered what you or your team asked about "
        f"{module.id} ({module.manifest.title}). Read it here:",
        f"{head.url}/submissions/{submission_id}#comments",
        _NO_REPLY,
    ]
