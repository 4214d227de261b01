"""A backup is an embedded site's data folder, with a manifest to check it by."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from typing import Literal

from django.conf import settings
from django.db.models.functions import Now
from django.utils import timezone
from pydantic import BaseModel

from inference.atomic import nearest_folder
from inference.progress import Progress, silent
from inference.refusal import Refusal
from webapp.core.chores import repeating
from webapp.core.models import Installation
from webapp.core.services import DATABASE_FILE
from webapp.core.storage import chunks_of, sha256_of, stored_files
from webapp.operation import databases
from webapp.operation.references import References

MANIFEST, CHECKSUMS, KEY = "backup.json", "SHA256SUMS", "secret.key"
AUTOMATIC = "backups"
"""In the data folder: the database as it was before each upgrade or replacement."""

HOLD = timedelta(minutes=10)


class Manifest(BaseModel):
    format: Literal[1] = 1
    made_at: datetime
    rows: dict[str, int]
    files: int

    @property
    def summary(self) -> str:
        return f"{sum(self.rows.values()):,} rows and {self.files:,} files"


@contextmanager
def holding_files() -> Iterator[None]:
    """Nothing is deleted until the block ends, or for ten minutes after this process dies."""
    row = Installation.objects.all()
    if not row.filter(files_held_until__lte=Now()).update(files_held_until=Now() + HOLD):
        raise Refusal("A backup or restore is under way, or was killed in the last ten minutes.")
    held = row.filter(files_held_until__gt=Now())
    try:
        with repeating({lambda: held.update(files_held_until=Now() + HOLD): 60}):
            yield
    finally:
        row.update(files_held_until=Now())


def back_up(folder: Path, progress: Progress) -> Manifest:
    with holding_files():
        return _write(folder, with_files=True, progress=progress)


def back_up_database(occasion: str) -> Path:
    folder = settings.DATA / AUTOMATIC / f"{timezone.now():%Y-%m-%d-%H%M%S}-before-{occasion}"
    _write(folder, with_files=False, progress=silent)
    return folder


def _write(folder: Path, with_files: bool, progress: Progress) -> Manifest:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise Refusal(f"{folder} is not empty. Give a new folder for each backup.")
    if folder.resolve().is_relative_to(Path(settings.FILES).resolve()):
        raise Refusal("A backup cannot go among the site's own files.")
    near = nearest_folder(folder.absolute().parent)
    with tempfile.TemporaryDirectory(dir=near, prefix=".partial-") as scratch:
        (made := Path(scratch, "backup")).mkdir(mode=0o700)
        progress(0, "Copying the database")
        made_at = timezone.now()
        databases.save_database(made / DATABASE_FILE)
        with databases.attached(made / DATABASE_FILE) as alias:
            rows = databases.row_counts(alias)
            names = _needed(alias) if with_files else []
        (made / KEY).touch(mode=0o600)
        (made / KEY).write_text(settings.SECRET_KEY)
        if (settings.DATA / "tls").exists():
            shutil.copytree(settings.DATA / "tls", made / "tls")
        with (made / CHECKSUMS).open("w") as sums:
            for name in DATABASE_FILE, KEY:
                print(f"{sha256_of(made / name)}  {name}", file=sums)
            for done, name in enumerate(names):
                progress(0.1 + 0.9 * done / len(names), "Copying files")
                print(f"{_copy(chunks_of(name), made / 'files' / name)}  files/{name}", file=sums)
        manifest = Manifest(made_at=made_at, rows=rows, files=len(names))
        (made / MANIFEST).write_text(manifest.model_dump_json(indent=2))
        folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        made.replace(folder)
    return manifest


def _needed(alias: str) -> list[str]:
    # The copy was taken while the files were held, which is no business of its own.
    Installation.objects.using(alias).update(files_held_until=Now())
    references = References(alias)
    return [name for name, _ in stored_files() if references.may_need(name)]


def _copy(chunks: Iterable[bytes], path: Path) -> str:
    path.parent.mkdir(parents=True, exist_ok=True)
    digest = hashlib.sha256()
    with path.open("wb") as file:
        for chunk in chunks:
            digest.update(chunk)
            file.write(chunk)
        file.flush()
        os.fsync(file.fileno())
    return digest.hexdigest()
