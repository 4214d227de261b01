"""Ties a database to its files. Run with another's, it would take them all for orphans."""

from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction

from inference.refusal import Refusal
from webapp.core.models import Installation
from webapp.core.storage import chunks_of

MARKER = "installation"


def check_files_are_ours() -> None:
    ours = Installation.objects.first()
    theirs = b"".join(chunks_of(MARKER)).decode() if default_storage.exists(MARKER) else None
    if theirs is None and ours is None:
        with transaction.atomic():
            default_storage.save(MARKER, ContentFile(Installation.get().identity.hex.encode()))
    elif theirs is None:
        raise Refusal(
            f"This site's files are not at {settings.FILES}. Check VISCERA_FILES, and that it is "
            "mounted. To move files, use `viscera backup` and `viscera restore`."
        )
    elif ours is None or theirs != ours.identity.hex:
        raise Refusal(
            f"The files at {settings.FILES} belong to another database. Check DATABASE_URL and "
            "VISCERA_FILES, or name an empty place."
        )
