"""Labels made elsewhere become a version of a series' segmentation."""

import posixpath
from dataclasses import dataclass

from django.db.models import Q

from inference.liver.measurements import measure
from inference.refusal import Refusal
from inference.sources import Source
from inference.volumes.dicom.instance import Instance as DicomFile
from inference.volumes.dicom.instance import read_instance
from inference.volumes.hounsfield import in_hounsfield_units
from inference.volumes.imported_labels import import_labels
from inference.volumes.scan import LeftOut
from webapp.core.storage import sha256_of
from webapp.jobs.work import Work
from webapp.studies.importing.arrivals import Arrival
from webapp.studies.importing.instances import describe, store_file
from webapp.studies.models import Instance, Segmentation, Series
from webapp.studies.versions import add_version, draft_version, volume_of


@dataclass(frozen=True)
class ImportedLabels:
    series: Series
    draft: Segmentation
    original: Instance

    @classmethod
    def read(cls, source: Source, series: Series, work: Work) -> "ImportedLabels":
        scan = volume_of(series)
        labels, structures, notes = import_labels(source, scan)
        hounsfield = in_hounsfield_units(scan)
        report = measure(scan, labels, structures, hounsfield=hounsfield, warnings=notes)
        original = store_file(source, work)
        if file := read_instance(source):
            describe(original, file)
        return cls(series, draft_version(labels, report, work.job.created_by, work), original)

    def save(self) -> Segmentation:
        self.original.study = self.series.study
        self.original.save()
        return add_version(self.draft, self.series)


def attach_labels(
    sources: list[Source], arrivals: list[Arrival], work: Work
) -> tuple[list[ImportedLabels], list[LeftOut]]:
    """For labels that came among scans: each goes to the one series that it can be meant for."""
    attached, left_out = [], []
    stored = Instance.objects.filter(team=work.job.team_id)
    for source in sources:
        seg = read_instance(source)
        same = Q(sha256=sha256_of(source.path)) | Q(sop_uid=(seg and seg.sop_uid) or "-")
        if stored.filter(same).exists():
            left_out.append(LeftOut(source.name, "a segmentation that is already stored"))
            continue
        candidates = _referenced_by(seg, arrivals, work) if seg else _beside(source, arrivals)
        try:
            if len(candidates) != 1:
                raise Refusal("It is not clear which scan it is for. Add it on that study's page.")
            attached.append(ImportedLabels.read(source, candidates[0], work))
        except Refusal as refusal:
            reason = f"a segmentation that was not used. {refusal}"
            left_out.append(LeftOut(source.name, reason.rstrip(".")))
    return attached, left_out


def _beside(source: Source, arrivals: list[Arrival]) -> list[Series]:
    folder = posixpath.dirname(source.name)
    near = [each for each in arrivals if posixpath.dirname(each.scan.sources[0].name) == folder]
    return [each.series for each in near or arrivals]


def _referenced_by(seg: DicomFile, arrivals: list[Arrival], work: Work) -> list[Series]:
    images = {
        item.get("ReferencedSOPInstanceUID")
        for series in seg.header.get("ReferencedSeriesSequence", [])
        for item in series.get("ReferencedInstanceSequence", [])
    }
    stored = Series.objects.filter(instances__team=work.job.team_id, instances__sop_uid__in=images)
    found = {series.pk: series for series in stored}
    for arrival in arrivals:
        if any(row.sop_uid in images for row in arrival.instances):
            found[arrival.series.pk] = arrival.series
    # Anonymisers reuse UIDs, so a reference alone does not prove that it is the same patient.
    return [s for s in found.values() if s.details["patient_id"] in {"", seg.details.patient_id}]


def run(work: Work) -> None:
    """The job for labels that a user has sent for one series."""
    series, upload = Series.objects.get(pk=work.job.arguments["series"]), work.job.uploads.get()
    work.progress(0.1, "Reading the labels")
    labels = ImportedLabels.read(upload.source(work.scratch), series, work)
    with work.commit() as result:
        result["segmentation"] = str(labels.save().pk)
        upload.delete()
