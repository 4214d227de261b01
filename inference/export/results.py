"""Write a segmentation in any of the formats on offer. Each library loads only if it is needed."""

from collections.abc import Collection
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from inference.export.dicom_result import Issue
    from inference.export.references import References
    from inference.liver.report import Report
    from inference.volumes.volume import LabelMap, Volume


class Format(StrEnum):
    DICOM_SEG = "dicom-seg"
    STL = "stl"
    GLB = "glb"
    RAW = "raw"


def write_dicom_results(
    labels: "LabelMap", report: "Report", references: "References", issue: "Issue", folder: Path
) -> list[Path]:
    """The segmentation, then its measurement report."""
    from inference.export.dicom_report import build_report
    from inference.export.dicom_seg import build_seg

    paths = [folder / "labels.dcm", folder / "report.dcm"]
    segmentation = build_seg(labels, report, references, issue)
    segmentation.save_as(paths[0])
    build_report(report, segmentation, references, issue).save_as(paths[1])
    return paths


def write_for_3d(
    formats: Collection[Format], scan: "Volume", labels: "LabelMap", report: "Report", folder: Path
) -> None:
    """Whichever of the mesh and raw formats are among `formats`."""
    if Format.STL in formats or Format.GLB in formats:
        from inference.export import meshes

        surfaces = meshes.surfaces_of(labels, report.structures)
        if Format.STL in formats:
            meshes.write_stl(surfaces, report.structures, folder)
        if Format.GLB in formats:
            meshes.write_glb(surfaces, report.structures, folder / "labels.glb")
    if Format.RAW in formats:
        from inference.export.raw import write_raw

        write_raw(scan, folder / "volume.raw")
        write_raw(labels, folder / "labels.raw")
