"""Recognise a whole-volume file, and find the data file that its header may name."""

import posixpath
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from inference.refusal import Refusal
from inference.sources import Source
from inference.volumes.formats.metaimage import metaimage_data_file, read_metaimage
from inference.volumes.formats.nifti import is_nifti, read_nifti
from inference.volumes.formats.nrrd import nrrd_data_file, read_nrrd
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
        return FileScan(source, _data(source, nrrd_data_file(source), siblings), read_nrrd)
    if METAIMAGE.search(start):
        data = _data(source, metaimage_data_file(source), siblings)
        return FileScan(source, data, read_metaimage)
    if is_nifti(source.path, source.name):
        return FileScan(source, source, lambda header, _: read_nifti(header.path, header.name))
    return None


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
