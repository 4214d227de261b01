"""DICOM Segmentation out. Segment n is label n."""

import highdicom as hd
from pydicom import Dataset
from pydicom.sr.codedict import codes

from inference.export.dicom_result import MANUFACTURER, Issue, assessed_structures, concepts_of
from inference.export.references import References
from inference.liver.report import Report
from inference.refusal import Refusal
from inference.volumes.structures import colour_of
from inference.volumes.volume import LabelMap


def build_seg(
    labels: LabelMap, report: Report, references: References, issue: Issue
) -> hd.seg.Segmentation:
    if not labels.oriented:
        raise Refusal("DICOM must say where left and right are, and this scan does not record it.")
    first = report.structures[0]
    segmentation = hd.seg.Segmentation(
        references.headers(),
        references.on_frames(labels),
        hd.seg.SegmentationTypeValues.BINARY,
        [
            _segment(number, name, report)
            for number, name in enumerate(assessed_structures(report), start=1)
        ],
        content_label=issue.status.upper(),
        content_description=f"{first} {report.volume_text(first)}, {issue.status}"[-64:],
        series_description=f"{MANUFACTURER} segmentation ({issue.status})",
        **issue.identity("seg"),
    )
    if issue.replaces:
        _refer_to(segmentation, issue.replaces.stub("seg", references.study_uid))
    return segmentation


def _segment(number: int, name: str, report: Report) -> hd.seg.SegmentDescription:
    model, kinds = report.model, hd.seg.SegmentAlgorithmTypeValues
    algorithm, by_model = None, kinds.SEMIAUTOMATIC if report.corrected_by else kinds.AUTOMATIC
    if model:
        algorithm = hd.AlgorithmIdentificationSequence(
            f"{MANUFACTURER} {model.name}"[:64], codes.DCM.ArtificialIntelligence, model.sha256[:16]
        )
    return hd.seg.SegmentDescription(
        number,
        f"{name} (not assessed)" if name in report.not_assessed else name[:64],
        *concepts_of(name),
        algorithm_type=by_model if model else kinds.MANUAL,
        algorithm_identification=algorithm,
        display_color=hd.color.CIELabColor.from_rgb(*colour_of(number)),
    )


def _refer_to(segmentation: Dataset, earlier: Dataset) -> None:
    def reference() -> Dataset:
        item = Dataset()
        item.ReferencedSOPClassUID = earlier.SOPClassUID
        item.ReferencedSOPInstanceUID = earlier.SOPInstanceUID
        return item

    source, series = reference(), Dataset()
    purpose = hd.sr.CodedConcept.from_code(codes.DCM.ReplacedReport)
    source.PurposeOfReferenceCodeSequence = [purpose]
    segmentation.SourceInstanceSequence = [source]
    series.SeriesInstanceUID = earlier.SeriesInstanceUID
    series.ReferencedInstanceSequence = [reference()]
    segmentation.ReferencedSeriesSequence.append(series)
