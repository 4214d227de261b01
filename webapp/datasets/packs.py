"""Many small pictures in one stored file. A file each would cost a disk flush each."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from django.core.files.storage import default_storage

from webapp.core.storage import chunks_of
from webapp.jobs.work import Work

PACK_BYTES = 32 << 20


class Part(NamedTuple):
    pack: str
    start: int
    size: int
    suffix: str

    def chunks(self) -> Iterator[bytes]:
        return chunks_of(self.pack, self.start, self.size)

    def read(self) -> bytes:
        return b"".join(self.chunks())

    def write(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            file.writelines(self.chunks())


class Packer:
    """Parts can be read once it is flushed."""

    def __init__(self, work: Work) -> None:
        self.work, self.names, self.waiting = work, list[str](), bytearray()
        self.name = work.new_name()

    def add(self, content: bytes | Path, suffix: str) -> Part:
        if isinstance(content, Path):
            self.names.append(name := self.work.store(content))
            return Part(name, 0, default_storage.size(name), suffix)
        part = Part(self.name, len(self.waiting), len(content), suffix)
        self.waiting += content
        if len(self.waiting) > PACK_BYTES:
            self.flush()
        return part

    def flush(self) -> None:
        if self.waiting:
            self.names.append(self.work.store(bytes(self.waiting), self.name))
            self.name, self.waiting = self.work.new_name(), bytearray()
