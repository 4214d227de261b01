"""The files that a user brought, with folders walked and zips unpacked."""

import errno
import lzma
import re
import shutil
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path, PurePosixPath, PureWindowsPath
from tempfile import mkdtemp

from inference.limits import MAX_BYTES, MAX_FILES, MAX_ZIP_DEPTH, MAX_ZIP_RATIO
from inference.refusal import Refusal, cut_short

ZIP_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    OSError,
    ValueError,
    IndexError,
)


@dataclass(frozen=True)
class Source:
    name: str
    """As the user knows it, with any folders. Never used as a path."""

    path: Path


def sources_at(path: Path) -> list[Source]:
    """A file, or every file below a folder."""
    if path.is_file():
        return [Source(path.name, path)]
    if not path.is_dir():
        raise Refusal(f"{path} does not exist.")
    files = sorted(islice((each for each in path.rglob("*") if each.is_file()), MAX_FILES + 1))
    if len(files) > MAX_FILES:
        raise Refusal(f"{path} holds more than {MAX_FILES:,} files. Take it in parts.")
    return [Source(file.relative_to(path).as_posix(), file) for file in files]


def unpacked(sources: Iterable[Source], scratch: Path, most_files: int = MAX_FILES) -> list[Source]:
    """`sources` with each zip replaced by its members, which are written to `scratch`."""
    return list(_Unpacker(scratch, most_files).expand(list(sources), depth=0))


def is_system_file(source: Source) -> bool:
    """What macOS and Windows leave in folders. Some of it is named like the real files."""
    parts = PurePosixPath(source.name).parts or ("",)
    name = parts[-1].lower()
    return "__MACOSX" in parts or name.startswith("._") or name in {".ds_store", "thumbs.db"}


def safe_path(name: str) -> PurePosixPath:
    """A user's name for a file, as a relative path that any system and any zip can hold."""
    parts = (
        re.sub(r'[\x00-\x1f<>:"|?*]', "_", part).strip(". ") for part in re.split(r"[/\\]", name)
    )
    kept = [part.encode(errors="replace")[-180:].decode(errors="ignore") for part in parts if part]
    return PurePosixPath(*kept[-8:] or ["file"])


class _Unpacker:
    """Counts over all zips together, so that nesting gains a bomb nothing."""

    def __init__(self, scratch: Path, most_files: int) -> None:
        self.scratch, self.most_files, self.files, self.bytes = scratch, most_files, 0, 0

    def expand(self, sources: list[Source], depth: int) -> Iterator[Source]:
        if not depth:
            self._count("The input", len(sources), 0)
        for source in sources:
            if is_system_file(source) or not _is_zip(source, alone=len(sources) == 1):
                yield source
            elif depth == MAX_ZIP_DEPTH:
                raise Refusal(f"{source.name} is a zip inside zips. Unpack it first.")
            else:
                yield from self.expand(self._extract(source), depth + 1)

    def _count(self, name: str, files: int, size: int) -> None:
        self.files += files
        self.bytes += size
        if self.files > self.most_files:
            raise Refusal(f"{name} holds more than {self.most_files:,} files. Send it in parts.")
        if self.bytes > MAX_BYTES:
            raise Refusal(f"{name} unpacks to more than {MAX_BYTES >> 30} GiB. Send it in parts.")

    def _extract(self, source: Source) -> list[Source]:
        try:
            with zipfile.ZipFile(source.path) as archive:
                members = [member for member in archive.infolist() if not member.is_dir()]
                self._check(source, members)
                folder, extracted = Path(mkdtemp(dir=self.scratch)), []
                for number, member in enumerate(members):
                    path = folder / str(number)
                    with archive.open(member) as packed, path.open("wb") as file:
                        shutil.copyfileobj(packed, file)
                    name = member.filename.replace("\\", "/")
                    extracted.append(Source(f"{source.name}/{name}", path))
                return extracted
        except ZIP_ERRORS as error:
            # A bad offset is an invalid seek. Other errnos, such as a full disk, are ours.
            if getattr(error, "errno", None) not in {None, errno.EINVAL}:
                raise
            raise cut_short(source.name) from error
        except RuntimeError as error:
            raise Refusal(
                f"{source.name} needs a password or uses an unusual compression. Unpack it first."
            ) from error

    def _check(self, source: Source, members: list[zipfile.ZipInfo]) -> None:
        size = sum(member.file_size for member in members)
        self._count(source.name, len(members), size)
        if size > max(1 << 30, MAX_ZIP_RATIO * source.path.stat().st_size):
            raise Refusal(
                f"{source.name} unpacks to far more than any real data of its size could."
            )
        for member in members:
            path = PureWindowsPath(member.filename)
            if path.anchor or ".." in path.parts:
                raise Refusal(f"{source.name} names a file outside itself: {member.filename}.")


def _is_zip(source: Source, alone: bool) -> bool:
    """Among other files only the name counts, as a viewer's .jar or a .docx is a zip too."""
    if not alone and not source.name.lower().endswith(".zip"):
        return False
    with source.path.open("rb") as file:
        return file.read(4) in {b"PK\3\4", b"PK\5\6"}
