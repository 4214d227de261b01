"""Segmentations as stored DICOM objects, written once and then served and sent as they are."""

from dataclasses import dataclass, field

from inference.export.dicom_result import Issue
from inference.export.references import References, as_stack
from inference.export.results import write_dicom_results
from inference.liver.report import Report
from inference.refusal import Refusal
from inference.sources import Source
from inference.volumes.dicom.stack import Stack
from inference.volumes.inventory import take_inventory
from inference.volumes.scan import Details
from webapp.jobs.work import Work
from webapp.studies.importing.arrivals import key_of
from webapp.studies.importing.instances import source_of, store_dicom
from webapp.studies.models import DicomResult, Instance, Segmentation, Series
from webapp.studies.versions import labels_of, volume_of


def references_of(series: Series, work: Work) -> tuple[References, bool]:
    """The series as DICOM, and whether its images had to be written just now."""
    if series.modality == "US":
        raise Refusal("A volume compounded from ultrasound cannot be written as DICOM. Use NIfTI.")
    rows = {source_of(row, work.scratch): row for row in series.instances.exclude(sop_uid="")}
    if rows:
        stacks = take_inventory(list(rows)).scans
        digests = {source: row.sha256 for source, row in rows.items()}
        # One multi-frame file can hold several series.
        stack = next((each for each in stacks if key_of(each, digests) == series.key), stacks[0])
        assert isinstance(stack, Stack)
    else:
        folder = work.scratch / series.pk.hex
        stack = as_stack(volume_of(series), _details(series), series.modality or "MR", folder)
    return References(stack, series.study.uid, series.uid), not rows


@dataclass
class PendingResult:
    """A `DicomResult` whose files exist, and which `save` records if it is new."""

    segmentation: Segmentation
    approved: bool
    objects: list[Instance] = field(default_factory=list)
    new_images: list[Instance] = field(default_factory=list)

    @classmethod
    def prepare(cls, segmentation: Segmentation, approved: bool, work: Work) -> "PendingResult":
        pending = cls(segmentation, approved)
        if existing := segmentation.dicom_results.filter(approved=approved).first():
            pending.objects = list(existing.instances.order_by("name"))
            return pending
        references, written = references_of(segmentation.series, work)
        labels, report = labels_of(segmentation, work.scratch), Report(**segmentation.report)
        paths = write_dicom_results(labels, report, references, pending._issue(), work.scratch)
        pending.objects = [store_dicom(Source(path.name, path), work) for path in paths]
        if written:
            pending.new_images = [store_dicom(source, work) for source in references.stack.sources]
        return pending

    def save(self) -> DicomResult:
        series = self.segmentation.series
        result, new = self.segmentation.dicom_results.get_or_create(approved=self.approved)
        if new:
            for row in *self.objects, *self.new_images:
                row.study = series.study
            Instance.objects.bulk_create([*self.objects, *self.new_images])
            result.instances.add(*self.objects)
            series.instances.add(*self.new_images)
        return result

    def _issue(self) -> Issue:
        segmentation = self.segmentation
        earlier = DicomResult.objects.filter(segmentation__series=segmentation.series).last()
        return Issue(
            _seed(segmentation, self.approved),
            approved_by=segmentation.approval.by.dicom_name if self.approved else None,
            organisation=segmentation.team.name,
            replaces=Issue(_seed(earlier.segmentation, earlier.approved)) if earlier else None,
        )


def _seed(segmentation: Segmentation, approved: bool) -> str:
    return f"{segmentation.pk} {approved}"


def _details(series: Series) -> Details:
    study, patient = series.study, series.study.patient
    return Details(
        # An archive needs some ID to file the study under.
        patient_id=patient.identifier[:64] or patient.pk.hex[:16],
        patient_name=patient.name[:64],
        birth_date=f"{patient.birth_date:%Y%m%d}" if patient.birth_date else "",
        sex=patient.sex,
        study_uid=study.uid,
        series_uid=series.uid,
        series_number="1",
    )
