"""The measurements as a DICOM structured report (template 1500)."""

from collections.abc import Iterator

import highdicom as hd
from highdicom import sr
from pydicom.sr.codedict import codes
from pydicom.sr.coding import Code

from inference.export.dicom_images import derived_uid
from inference.export.dicom_result import MANUFACTURER, Issue, assessed_structures, concepts_of
from inference.export.references import References
from inference.liver.report import Report
from inference.volumes.structures import LESION

MILLILITRE = Code("ml", "UCUM", "milliliter")
PERCENT = Code("%", "UCUM", "percent")
HOUNSFIELD = Code("[hnsf'U]", "UCUM", "Hounsfield unit")
# A lower bound gets a name of its own, so that no reader can file it as the volume.
VOLUME_AT_LEAST = Code("VOLMIN", "99VISCERA", "Volume, at least (cut by the scan's edge)")
TUMOUR_BURDEN = Code("BURDEN", "99VISCERA", "Tumour burden")
EVALUATIONS = Code("C0034375", "UMLS", "Qualitative Evaluations")
VESSEL_DISTANCE = Code("VESSELDIST", "99VISCERA", "Distance to nearest vessel")

Value = tuple[Code, float | None, Code]
"""What is measured, the number if there is one, and its unit."""


def build_report(
    report: Report, segmentation: hd.seg.Segmentation, references: References, issue: Issue
) -> sr.ComprehensiveSR:
    images = references.headers()
    device = sr.DeviceObserverIdentifyingAttributes(derived_uid(MANUFACTURER), name=MANUFACTURER)
    is_mr = images[0].get("Modality") == "MR"
    content = sr.MeasurementReport(
        sr.ObservationContext(observer_device_context=sr.ObserverContext(codes.DCM.Device, device)),
        codes.LN.MRIUnspecifiedBodyRegion if is_mr else codes.LN.CTUnspecifiedBodyRegion,
        list(_groups(report, segmentation, issue)),
    )
    remarks = sr.ContainerContentItem(
        EVALUATIONS, relationship_type=sr.RelationshipTypeValues.CONTAINS
    )
    remarks.ContentSequence = [
        sr.TextContentItem(codes.DCM.Comment, text, sr.RelationshipTypeValues.CONTAINS)
        for text in report.remarks()
    ]
    content[0].ContentSequence.append(remarks)
    return sr.ComprehensiveSR(
        [*images, segmentation],
        content[0],
        is_complete=True,
        is_final=bool(issue.approved_by),
        is_verified=bool(issue.approved_by),
        verifying_observer_name=issue.approved_by,
        verifying_organization=issue.organisation[:64] if issue.approved_by else None,
        previous_versions=[issue.replaces.stub("sr", references.study_uid)]
        if issue.replaces
        else None,
        series_description=f"{MANUFACTURER} measurements ({issue.status})",
        **issue.identity("sr"),
    )


def _groups(
    report: Report, segmentation: hd.seg.Segmentation, issue: Issue
) -> Iterator[sr.VolumetricROIMeasurementsAndQualitativeEvaluations]:
    def group(
        name: str, number: int, values: list[Value]
    ) -> sr.VolumetricROIMeasurementsAndQualitativeEvaluations:
        source = sr.SourceSeriesForSegmentation(
            segmentation.ReferencedSeriesSequence[0].SeriesInstanceUID
        )
        segment = sr.ReferencedSegment(
            segmentation.SOPClassUID, segmentation.SOPInstanceUID, number, source_series=source
        )
        return sr.VolumetricROIMeasurementsAndQualitativeEvaluations(
            sr.TrackingIdentifier(derived_uid(issue.seed, name), name),
            referenced_segment=segment,
            finding_type=concepts_of(report.structures[number - 1])[1],
            measurements=[
                sr.Measurement(concept, value, unit)
                for concept, value, unit in values
                if value is not None
            ],
        )

    volume = VOLUME_AT_LEAST if report.at_least else codes.SCT.Volume
    attenuation = codes.DCM.AttenuationCoefficient
    for number, name in enumerate(assessed_structures(report), start=1):
        values: list[Value] = [(volume, report.volumes_ml[name], MILLILITRE)]
        if name == "liver":
            values.append((attenuation, report.mean_liver_hu, HOUNSFIELD))
            values.append((TUMOUR_BURDEN, report.tumour_burden_percent, PERCENT))
        if name not in report.not_assessed:
            yield group(name, number, values)
    for lesion in report.lesions:
        values = [
            (volume, lesion.volume_ml, MILLILITRE),
            (codes.SCT.LongAxis, lesion.diameter_mm, codes.UCUM.Millimeter),
            (attenuation, lesion.mean_hu, HOUNSFIELD),
            (VESSEL_DISTANCE, lesion.vessel_distance_mm, codes.UCUM.Millimeter),
        ]
        yield group(f"lesion {lesion.number}", LESION, values)
