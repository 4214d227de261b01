"""Emails about accounts."""

import logging
import threading

from django.core.mail import EmailMessage

from webapp.accounts import links
from webapp.accounts.models import Invitation, User

logger = logging.getLogger(__name__)


def send_invitation(invitation: Invitation, link: str) -> bool:
    body = (
        f"{invitation.by.display_name} invites you to the team {invitation.team.name} on Viscera."
        f"\n\nThis link works once, within seven days:\n\n{link}\n"
    )
    return _send(EmailMessage("Viscera: an invitation", body, to=[invitation.email]))


def send_password_link(user: User) -> None:
    """In the background, or the wait would show who has an account."""
    body = (
        f"To choose a new password for {user.username}, open this link within three days:\n\n"
        f"{links.password_link(user)}\n\nIf you did not ask for it, you need do nothing.\n"
    )
    letter = EmailMessage("Viscera: choose a new password", body, to=[user.email])
    threading.Thread(target=_send, args=[letter]).start()


def _send(letter: EmailMessage) -> bool:
    try:
        letter.send()
    except OSError:
        logger.warning("The mail server did not take a message about an account")
        return False
    return True
