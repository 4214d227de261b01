"""Watch folders. They are polled, since network shares send no events, and only ever read."""

import os
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone

from inference.refusal import Refusal
from inference.sources import Source
from inference.volumes.dicom import tags
from inference.volumes.dicom.instance import read_instance
from webapp.accounts.models import digest_of
from webapp.exchange.models import Inlet, TakenFile
from webapp.uploads.intake import check_size, start_import
from webapp.uploads.models import Upload

UNFINISHED = (".part", ".partial", ".tmp", ".crdownload", ".filepart")


@dataclass(frozen=True)
class Sighting:
    signature: str
    unit: str
    """What it is imported with: its DICOM study, or else its entry at the top of the folder."""

    since: float
    """By this machine's clock, as a share's clock and its files' times cannot be trusted."""


@dataclass
class Watcher:
    seen: dict[str, Sighting] = field(default_factory=dict)

    def check(self, inlet: Inlet, now: float) -> str:
        """Import what has come to rest. Returns a problem, which holds up no other study."""
        root = Path(inlet.path)
        taken = {row.path_digest: row for row in inlet.taken.all()}
        seen, units, pending = {}, defaultdict(list), set()
        for name, signature in _listing(root):
            row, before = taken.get(digest_of(name)), self.seen.get(name)
            unchanged = row is not None and row.signature == signature
            if before and before.signature == signature:
                seen[name] = before
            else:
                unit = row.unit_digest if row and unchanged else digest_of(_unit(root, name))
                seen[name] = Sighting(signature, unit, now)
            units[seen[name].unit].append(name)
            if not unchanged:
                pending.add(seen[name].unit)
        self.seen = seen
        problem = ""
        for unit in pending:
            try:
                # The whole unit again, in case an earlier try failed on a half-copied file.
                if now - max(seen[name].since for name in units[unit]) >= inlet.quiet_s:
                    self._take(inlet, units[unit])
            except OSError as error:
                problem = f"A file could not be taken in: {error.strerror}."
            except Refusal as refusal:
                problem = str(refusal)
        return problem

    def _take(self, inlet: Inlet, names: list[str]) -> None:
        root, uploads = Path(inlet.path), []
        check_size([(root / name).stat().st_size for name in names])
        try:
            for name in names:
                with (root / name).open("rb") as file:
                    uploads.append(Upload.of(File(file), name, inlet.team))
            if all(_signature((root / n).stat()) == self.seen[n].signature for n in names):
                uploads = [] if self._record(inlet, names, uploads) else uploads
        finally:
            for upload in uploads:
                default_storage.delete(upload.parts[0])

    @transaction.atomic
    def _record(self, inlet: Inlet, names: list[str], uploads: list[Upload]) -> bool:
        """False if another host has taken them meanwhile."""
        rows = [
            TakenFile(
                inlet=inlet,
                path_digest=digest_of(name),
                signature=self.seen[name].signature,
                unit_digest=self.seen[name].unit,
            )
            for name in names
        ]
        earlier = inlet.taken.filter(path_digest__in=[row.path_digest for row in rows])
        now = {row.path_digest: row.signature for row in rows}
        if dict(earlier.values_list("path_digest", "signature")) == now:
            return False
        earlier.delete()
        TakenFile.objects.bulk_create(rows)
        start_import(uploads, None, sender=inlet.name)
        Inlet.objects.filter(pk=inlet.pk).update(last_received_at=timezone.now())
        return True


_watchers: dict[object, Watcher] = defaultdict(Watcher)


def check_folders() -> None:
    for inlet in Inlet.objects.filter(kind=Inlet.Kind.FOLDER, enabled=True):
        try:
            problem = _watchers[inlet.pk].check(inlet, time.monotonic())
        except OSError as error:
            problem = f"The folder cannot be read: {error.strerror}."
        if problem != inlet.problem:
            Inlet.objects.filter(pk=inlet.pk).update(problem=problem)


def _listing(folder: Path, prefix: str = "") -> Iterator[tuple[str, str]]:
    """Links are not followed: whoever can write here must not reach the server's other files."""
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.startswith(".") or entry.name.lower().endswith(UNFINISHED):
                continue
            if entry.is_dir(follow_symlinks=False):
                # Shares have folders, such as a recycle bin, that nobody may open.
                with suppress(PermissionError, FileNotFoundError):
                    yield from _listing(Path(entry), f"{prefix}{entry.name}/")
            elif entry.is_file(follow_symlinks=False):
                yield f"{prefix}{entry.name}", _signature(entry.stat())


def _signature(status: os.stat_result) -> str:
    return f"{status.st_size} {status.st_mtime_ns}"


def _unit(root: Path, name: str) -> str:
    top = name.partition("/")[0]
    try:
        file = read_instance(Source(name, root / name))
    except (Refusal, OSError):
        return top
    if file is None:
        return top if "/" in name else top.partition(".")[0]  # Keeps scan.mhd with scan.raw.
    return tags.code(file.header, "StudyInstanceUID") or (top if "/" in name else "/")
