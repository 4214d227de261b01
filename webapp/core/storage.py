"""Stored files. Everything goes through Django's storage API, by name."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, Any, cast
from uuid import uuid4

from django.core.files.storage import FileSystemStorage, default_storage
from django.db import transaction
from django.db.models.functions import Now

from webapp.core.models import DiscardedFile, Installation

CHUNK_BYTES, WHOLE = 1 << 20, 1 << 62


class DurableStorage(FileSystemStorage):
    """A saved file survives a power cut, as the row that names it does."""

    def _save(self, name: str, content: Any) -> str:
        try:
            name = str(super()._save(name, content))  # type: ignore[misc]
        except OSError:
            self.delete(name)  # Or a full disk would stay full.
            raise
        path = Path(self.path(name))
        for each in (path, path.parent):
            descriptor = os.open(each, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
        return name

    def chunks(self, name: str, start: int, size: int) -> Iterator[bytes]:
        with self.open(name) as file:
            file.seek(start)
            while size and (chunk := file.read(min(size, CHUNK_BYTES))):
                size -= len(chunk)
                yield chunk

    def walk(self, folder: str = "") -> Iterator[tuple[str, datetime]]:
        for parent, _, names in os.walk(self.path(folder)):
            for path in (Path(parent, name) for name in names):
                with suppress(FileNotFoundError):
                    written = datetime.fromtimestamp(path.stat().st_mtime, UTC)
                    yield path.relative_to(self.location).as_posix(), written


def chunks_of(name: str, start: int = 0, size: int = WHOLE) -> Iterator[bytes]:
    return cast(DurableStorage, default_storage).chunks(name, start, size)


def stored_files(folder: str = "") -> Iterator[tuple[str, datetime]]:
    """Each one's name, and when it was written."""
    return cast(DurableStorage, default_storage).walk(folder)


def store_in(folder: str, file: IO[bytes]) -> str:
    """Under a new name, outside any job's attempt."""
    return default_storage.save(f"{folder}/{uuid4().hex}", file)


def local_file(names: Sequence[str], scratch: Path) -> Path:
    """A path for libraries to read, with the stored files `names` end to end."""
    if len(names) == 1 and isinstance(default_storage, FileSystemStorage):
        return Path(default_storage.path(names[0]))
    path = scratch / uuid4().hex
    with path.open("wb") as joined:
        for name in names:
            joined.writelines(chunks_of(name))
    return path


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def delete_on_commit(*names: str) -> None:
    if discarded := [DiscardedFile(name=name) for name in names if name]:
        DiscardedFile.objects.bulk_create(discarded)
        transaction.on_commit(delete_discarded, robust=True)


def delete_folder(folder: str) -> None:
    delete_on_commit(*(name for name, _ in stored_files(folder)))


def delete_discarded() -> None:
    held = Installation.objects.filter(files_held_until__gt=Now())
    while (rows := list(DiscardedFile.objects.all()[:500])) and not held.exists():
        for row in rows:
            default_storage.delete(row.name)
        DiscardedFile.objects.filter(pk__in=[row.pk for row in rows]).delete()
