"""Mailing links. They wait in the database, so a mail server that is down loses none."""

import smtplib
from contextlib import suppress

from django.conf import settings
from django.core.mail import EmailMessage, mailers, send_mail
from django.core.mail.backends.base import BaseEmailBackend
from django.template.loader import render_to_string

from corpus.errors import Refusal
from corpus.locks import Busy, library_lock
from litrec.models import Link
from litrec.people import links

SUBJECTS = {
    Link.Kind.INVITATION.value: "You are invited to litrec",
    Link.Kind.RESET.value: "Choose a new litrec password",
}
# smtplib's own errors are OSErrors. An address that cannot be encoded is a ValueError.
FAILURES = (OSError, ValueError)


def is_set_up() -> bool:
    return bool(settings.MAILERS)


def in_words(error: Exception) -> str:
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        code, text = next(iter(error.recipients.values()))
    elif isinstance(error, smtplib.SMTPResponseException):
        code, text = error.smtp_code, error.smtp_error  # type: ignore[assignment]
    else:
        return f"the mail server cannot be used: {error}"
    said = text.decode(errors="replace") if isinstance(text, bytes) else text
    return f"the mail server answered {code} {said}"


def is_final(error: Exception) -> bool:
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        return all(code >= 500 for code, _ in error.recipients.values())
    is_refused = isinstance(error, smtplib.SMTPDataError) and error.smtp_code >= 500
    return is_refused or isinstance(error, ValueError)


def send_link(link: Link, server: BaseEmailBackend) -> None:
    # The secret is made only now, so that it is never stored.
    body = render_to_string(f"mail/{link.kind}.txt", {"link": link, "url": links.new_url(link)})
    row = Link.objects.filter(pk=link.pk)
    try:
        server.send_messages([EmailMessage(SUBJECTS[link.kind], body, to=[link.email])])
        row.update(mail=Link.Mail.SENT, mail_error="")
    except FAILURES as error:
        state = Link.Mail.REFUSED if is_final(error) else Link.Mail.WAITING
        row.update(mail=state, mail_error=in_words(error))


def send_waiting_links() -> None:
    waiting = links.live().filter(mail=Link.Mail.WAITING).order_by("pk")
    if not (is_set_up() and waiting.exists()):
        return
    with suppress(Busy), library_lock("mail", wait=False):
        try:
            with mailers.default as server:
                last = 0
                while link := waiting.filter(pk__gt=last).first():
                    send_link(link, server)
                    last = link.pk
        except FAILURES as error:
            waiting.update(mail_error=in_words(error))


def send_test(address: str) -> None:
    if not is_set_up():
        raise Refusal("No mail server is set: see EMAIL_URL.")
    try:
        send_mail("A test from litrec", f"Mail from {settings.SITE_URL} works.\n", None, [address])
    except FAILURES as error:
        raise Refusal(f"The mail was not sent: {in_words(error)}") from error
