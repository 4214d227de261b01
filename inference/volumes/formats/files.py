"""Recognise a whole-volume file, and find the data file that its header may name."""

import posixpath
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from inference.refusal import Refusal
from inference.sources import Source
from inference.volumes.formats.metaimage import DATA_FILE, metaimage_header, read_metaimage
from inference.volumes.formats.nifti import is_nifti, read_nifti
from inference.volumes.formats.nrrd import nrrd_header, read_nrrd
from inference.volumes.scan import Details
from inference.volumes.volume import Volume

Siblings = Callable[[str], Source | None]
"""Finds a file by name, if it came with the same upload."""

METAIMAGE = re.compile(rb"^(ObjectType *= *Image|NDims *= *\d)", re.MULTILINE)


@dataclass(frozen=True)
class FileScan:
    header: Source
    data: Source
    reader: Callable[[Source, Source], Volume]
    fields: Mapping[str, Any] = field(default_factory=dict, compare=False)
    """Of a header that is text."""

    @property
    def is_sweep(self) -> bool:
        """The PLUS toolkit stacks frames as if they were slices, and gives each its own fields."""
        return any(key.startswith("Seq_Frame") for key in self.fields)

    @property
    def name(self) -> str:
        return self.header.name

    selector = name

    @property
    def details(self) -> Details:
        return Details(series_description=posixpath.basename(self.name))

    @property
    def sources(self) -> Sequence[Source]:
        return list(dict.fromkeys([self.header, self.data]))

    def read(self) -> Volume:
        return self.reader(self.header, self.data)


def find_file_scan(source: Source, siblings: Siblings) -> FileScan | None:
    with source.path.open("rb") as file:
        start = file.read(256)
    if start.startswith(b"NRRD000"):
        fields, _ = nrrd_header(source)
        return FileScan(source, _data(source, fields.get("datafile"), siblings), read_nrrd, fields)
    if METAIMAGE.search(start):
        fields, _ = metaimage_header(source)
        named = None if fields[DATA_FILE].upper() == "LOCAL" else fields[DATA_FILE]
        return FileScan(source, _data(source, named, siblings), read_metaimage, fields)
    if is_nifti(source.path, source.name):
        return FileScan(source, source, lambda header, _: read_nifti(header.path, header.name))
    return None


def beside(path: Path) -> Siblings:
    """For a file that was given alone: those in its folder or below."""

    def find(name: str) -> Source | None:
        file = (path.parent / name).resolve()
        inside = file.is_file() and file.is_relative_to(path.parent.resolve())
        return Source(name, file) if inside else None

    return find


def _data(header: Source, named: str | None, siblings: Siblings) -> Source:
    if named is None:
        return header
    name = posixpath.join(posixpath.dirname(header.name), named.replace("\\", "/"))
    if found := siblings(posixpath.normpath(name)):
        return found
    raise Refusal(
        f"{header.name} keeps its voxels in {named}, which did not come with it. "
        "Send the two together, or save the scan as one file."
    )
