"""Stored files. Everything goes through Django's storage API, by name."""

import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

from django.core.files.storage import FileSystemStorage, default_storage
from django.db import transaction


class DurableStorage(FileSystemStorage):
    """A saved file survives a power cut, as the row that names it does."""

    def _save(self, name: str, content: Any) -> str:
        name = str(super()._save(name, content))  # type: ignore[misc]
        path = Path(self.path(name))
        for each in (path, path.parent) if os.name == "posix" else ():
            descriptor = os.open(each, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
        return name


def local_file(names: Sequence[str], scratch: Path) -> Path:
    """A path for libraries to read, with the stored files `names` end to end."""
    if len(names) == 1 and isinstance(default_storage, FileSystemStorage):
        return Path(default_storage.path(names[0]))
    path = scratch / uuid4().hex
    with path.open("wb") as joined:
        for name in names:
            with default_storage.open(name) as part:
                shutil.copyfileobj(part, joined)
    return path


def delete_on_commit(*names: str) -> None:
    def delete() -> None:
        for name in filter(None, names):
            default_storage.delete(name)

    transaction.on_commit(delete)


def delete_folder(folder: str) -> None:
    with suppress(FileNotFoundError):
        for name in default_storage.listdir(folder)[1]:
            default_storage.delete(f"{folder}/{name}")
        default_storage.delete(folder)
