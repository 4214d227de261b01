from datetime import datetime
from typing import Self
from uuid import uuid4

from django.db import models


class Installation(models.Model):
    """There is one row."""

    identity = models.UUIDField(default=uuid4)
    """Also kept among the files, so that a database is never run with another site's."""

    files_held_until = models.DateTimeField(default=datetime.fromisoformat("2000-01-01T00:00Z"))
    """While a backup is under way, no file is deleted."""

    @classmethod
    def get(cls) -> Self:
        return cls.objects.get_or_create(pk=1)[0]


class DiscardedFile(models.Model):
    """Listed by the transaction that drops its row, so that a crash cannot leave it behind."""

    name = models.TextField()
