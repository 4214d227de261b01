"""What a segmentation and its measurement report share as DICOM objects."""

from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

from pydicom import Dataset, uid
from pydicom.sr.codedict import codes
from pydicom.sr.coding import Code

from inference.export.dicom_images import derived_uid
from inference.liver.report import Report

MANUFACTURER = "Viscera"
SOP_CLASSES = {"seg": uid.SegmentationStorage, "sr": uid.ComprehensiveSRStorage}
CONCEPTS = {
    "liver": (codes.SCT.AnatomicalStructure, codes.SCT.Liver),
    "lesion": (codes.SCT.MorphologicallyAbnormalStructure, codes.SCT.Lesion),
    "vessel": (codes.SCT.AnatomicalStructure, codes.SCT.BloodVessel),
}


@dataclass(frozen=True)
class Issue:
    """One issue of a result: unreviewed, or approved."""

    seed: str
    """Decides the UIDs."""

    approved_by: str | None = None
    organisation: str = ""
    replaces: "Issue | None" = None

    @property
    def status(self) -> str:
        return "approved" if self.approved_by else "unreviewed"

    def identity(self, kind: str) -> dict[str, Any]:
        """The arguments that highdicom's constructors share."""
        return {
            "series_instance_uid": derived_uid(self.seed, kind, "series"),
            "sop_instance_uid": derived_uid(self.seed, kind),
            "series_number": 900 + list(SOP_CLASSES).index(kind),
            "instance_number": 1,
            "manufacturer": MANUFACTURER,
            "manufacturer_model_name": MANUFACTURER,
            "software_versions": version("viscera"),
            "device_serial_number": "0",
            "specific_character_set": "ISO_IR 192",
        }

    def stub(self, kind: str, study_uid: str) -> Dataset:
        """Enough of this issue's object to refer to it."""
        identity, stub = self.identity(kind), Dataset()
        stub.StudyInstanceUID, stub.SOPClassUID = study_uid, SOP_CLASSES[kind]
        stub.SeriesInstanceUID = identity["series_instance_uid"]
        stub.SOPInstanceUID = identity["sop_instance_uid"]
        return stub


def concepts_of(structure: str) -> tuple[Code, Code]:
    """Its category and type."""
    return CONCEPTS.get(structure, (codes.SCT.Tissue, codes.SCT.Tissue))


def assessed_structures(report: Report) -> list[str]:
    """An empty segment would claim an absence, so those not assessed are dropped from the end."""
    structures = list(report.structures)
    while structures[-1] in report.not_assessed:
        structures.pop()
    return structures
