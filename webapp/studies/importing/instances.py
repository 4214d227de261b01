"""Rows for files, and files for rows."""

from pathlib import Path

from pydicom import Dataset

from inference.export.references import mend_uids
from inference.sources import Source
from inference.volumes.dicom import tags
from inference.volumes.dicom.instance import Instance as DicomFile
from inference.volumes.dicom.instance import read_instance
from webapp.core.storage import local_file, sha256_of
from webapp.jobs.work import Work
from webapp.studies.models import Instance

CODES = "SOPClassUID", "Modality", "SeriesNumber", "InstanceNumber", "NumberOfFrames"


def source_of(row: Instance, scratch: Path) -> Source:
    return Source(row.name, local_file([row.stored_name], scratch))


def store_file(source: Source, work: Work, sha256: str = "") -> Instance:
    """The row is not yet saved."""
    return Instance(
        team_id=work.job.team_id,
        name=source.name,
        file=work.store(source.path),
        sha256=sha256 or sha256_of(source.path),
    )


def describe(row: Instance, file: DicomFile, study_uid: str = "", series_uid: str = "") -> Instance:
    """Fill in what DICOMweb needs. The UIDs stand in for any that the file lacks."""
    header = Dataset(dict(file.header.items()))
    header.file_meta = file.header.file_meta
    mend_uids(header, study_uid, series_uid)
    row.study_uid, row.series_uid, row.sop_uid = (
        tags.code(header, f"{level}InstanceUID") for level in ("Study", "Series", "SOP")
    )
    row.attributes = {
        **{keyword: tags.code(header, keyword) for keyword in CODES},
        **{keyword: tags.short(file.header, keyword) for keyword in ("Rows", "Columns")},
        "SeriesDescription": tags.text(file.header.get("SeriesDescription")),
        "AvailableTransferSyntaxUID": str(file.syntax),
    }
    return row


def store_dicom(source: Source, work: Work) -> Instance:
    file = read_instance(source)
    assert file
    return describe(store_file(source, work), file)


class Earlier:
    """Finds the stored slices of the series in an upload, and remembers their rows."""

    def __init__(self, work: Work) -> None:
        self.work = work
        self.rows: dict[Source, Instance] = {}

    def __call__(self, arrived: list[DicomFile]) -> list[DicomFile]:
        uids = {tags.code(file.header, "SeriesInstanceUID") for file in arrived} - {""}
        stored = Instance.objects.filter(team=self.work.job.team_id, series_uid__in=uids)
        self.rows = {source_of(row, self.work.scratch): row for row in stored}
        return [file for source in self.rows if (file := read_instance(source))]
