"""From a backup to a site. Nothing changes until all of the backup has been checked."""

import shutil
import tempfile
from pathlib import Path

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import DEFAULT_DB_ALIAS, transaction
from pydantic import ValidationError

from inference.progress import Progress, span
from inference.refusal import Refusal
from inference.sources import safe_path
from webapp.accounts.models import User
from webapp.core.models import Installation
from webapp.core.services import DATABASE_FILE
from webapp.core.storage import sha256_of, stored_files
from webapp.jobs.models import Worker
from webapp.operation import backups, databases
from webapp.operation.identity import MARKER
from webapp.operation.upgrading import migrate


def restore_from(folder: Path, replace: bool, progress: Progress) -> list[str]:
    """What to tell the user."""
    try:
        manifest = backups.Manifest.model_validate_json((folder / backups.MANIFEST).read_bytes())
    except (OSError, ValidationError) as error:
        raise Refusal(f"{folder} is not a backup that this Viscera can read.") from error
    if (in_use := User.objects.exists()) and not replace:
        raise Refusal("This site has users. Add --replace to lose what it holds now.")
    names = _checked_files(folder, manifest, span(progress, 0, 0.3))
    key = (folder / backups.KEY).read_text()
    if key != settings.SECRET_KEY and not settings.KEY_FILE:
        raise Refusal(
            f"Set VISCERA_SECRET_KEY to the text of {folder / backups.KEY}, on every host. "
            "Pseudonyms and the audit log depend on it."
        )
    remarks = [f"Restored {manifest.summary}, as of {manifest.made_at:%Y-%m-%d %H:%M} UTC."]
    with tempfile.TemporaryDirectory(dir=settings.SCRATCH) as scratch:
        copy = shutil.copyfile(folder / DATABASE_FILE, Path(scratch, DATABASE_FILE))
        with databases.attached(copy) as alias:
            migrate(alias)
            Worker.objects.using(alias).all().delete()
            own = Installation.get()
            if not names and Installation.objects.using(alias).exclude(identity=own.identity):
                raise Refusal("This backup has no files, so it fits only the site that made it.")
            if in_use:
                remarks.append(f"What it replaced is in {backups.back_up_database('restore')}.")
            with backups.holding_files():
                _put_files(folder, names, span(progress, 0.3, 0.9))
                progress(0.9, "Writing the rows")
                with transaction.atomic():
                    databases.replace_rows(alias, DEFAULT_DB_ALIAS)
                    Installation.objects.all().delete()
                    own.save()
    if key != settings.SECRET_KEY and settings.KEY_FILE:
        settings.KEY_FILE.write_text(key)
        remarks.append("If the site is running, restart it, so that it takes the backup's key.")
    if (folder / "tls").exists():
        shutil.copytree(folder / "tls", settings.DATA / "tls", dirs_exist_ok=True)
    return remarks


def _checked_files(folder: Path, manifest: backups.Manifest, progress: Progress) -> list[str]:
    lines = (folder / backups.CHECKSUMS).read_text().splitlines()
    sums = {name: digest for digest, _, name in (line.partition("  ") for line in lines)}
    if len(sums) != manifest.files + 2:
        raise Refusal(f"{backups.CHECKSUMS} in the backup is cut short or damaged.")
    for done, (name, digest) in enumerate(sums.items()):
        progress(done / len(sums), "Checking the backup")
        path = folder / safe_path(name)
        if not path.is_file() or sha256_of(path) != digest:
            raise Refusal(f"{name} in the backup is missing or damaged. Nothing was changed.")
    return [name.removeprefix("files/") for name in sums if name.startswith("files/")]


def _put_files(folder: Path, names: list[str], progress: Progress) -> None:
    """A name always has the same content, so a whole file that is there already can stay."""
    present = {name for name, _ in stored_files()}
    for done, name in enumerate(names):
        progress(done / len(names), "Copying files")
        path = folder / "files" / name
        if name == MARKER or (
            name in present and default_storage.size(name) == path.stat().st_size
        ):
            continue
        if name in present:
            default_storage.delete(name)
        with path.open("rb") as file:
            default_storage.save(name, File(file))
