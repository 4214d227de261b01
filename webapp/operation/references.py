"""Which stored files the rows name."""

import re
from collections.abc import Iterator

import numpy as np
from django.db import models
from django.db.models.functions import Cast

from webapp.core.batches import ROWS_AT_ONCE
from webapp.operation.databases import tables

GENERATED_NAME = re.compile(r"(?:[0-9a-f]{32}-\d+|[a-z]+)/[0-9a-f]{32}\b")


class References:
    """Any name anywhere in a file or JSON column counts, so no table can be forgotten.

    It keeps hashes, as a hospital has tens of millions. A collision only spares a file.
    """

    def __init__(self, alias: str) -> None:
        self.hashes = np.sort(np.fromiter(map(hash, _names(alias)), np.int64))

    def may_need(self, name: str) -> bool:
        if not GENERATED_NAME.fullmatch(name):
            return True
        at = self.hashes.searchsorted(hash(name))
        return bool(at < len(self.hashes) and self.hashes[at] == hash(name))


def _names(alias: str) -> Iterator[str]:
    for model in tables(alias):
        for field in model._meta.fields:
            if isinstance(field, models.FileField | models.JSONField):
                rows = model._base_manager.using(alias).order_by()
                texts = rows.values_list(Cast(field.name, models.TextField()), flat=True)
                for text in texts.iterator(ROWS_AT_ONCE):
                    yield from GENERATED_NAME.findall(text or "")
