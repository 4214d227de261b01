"""De-identify CT and MR images by DICOM's Basic Application Confidentiality Profile (PS3.15 E).

The profile lists what to remove. This lists what to keep, so that whatever is private, newer
than the profile or simply misplaced goes too.
"""

from pathlib import Path

import pydicom
from pydicom import Dataset, FileMetaDataset

from inference.export.dicom_images import EMPTY_BUT_REQUIRED, derived_uid
from inference.export.references import References, mend_uids
from inference.refusal import Refusal
from inference.volumes.dicom.instance import Instance

KEPT = set(
    """
    SOPClassUID Modality ImageType SeriesNumber InstanceNumber AcquisitionNumber SyntheticData
    BodyPartExamined Laterality PatientPosition ImagePositionPatient ImageOrientationPatient
    SliceLocation PixelSpacing SliceThickness SpacingBetweenSlices GantryDetectorTilt
    SamplesPerPixel PhotometricInterpretation Rows Columns BitsAllocated BitsStored HighBit
    PixelRepresentation PixelPaddingValue PixelData NumberOfFrames PresentationLUTShape
    BurnedInAnnotation LossyImageCompression LossyImageCompressionRatio
    LossyImageCompressionMethod RescaleSlope RescaleIntercept RescaleType WindowCenter WindowWidth
    Manufacturer ManufacturerModelName KVP XRayTubeCurrent Exposure ExposureTime ConvolutionKernel
    ReconstructionDiameter SpiralPitchFactor ScanOptions ScanningSequence SequenceVariant
    MRAcquisitionType RepetitionTime EchoTime InversionTime EchoNumbers EchoTrainLength FlipAngle
    MagneticFieldStrength TemporalPositionIdentifier SharedFunctionalGroupsSequence
    PerFrameFunctionalGroupsSequence PlanePositionSequence PlaneOrientationSequence
    PixelMeasuresSequence PixelValueTransformationSequence FrameContentSequence
    FrameAcquisitionNumber TemporalPositionIndex InStackPositionNumber FrameVOILUTSequence
    CTImageFrameTypeSequence MRImageFrameTypeSequence FrameType PixelPresentation
    VolumetricProperties VolumeBasedCalculationTechnique ContentQualification
    """.split()
)
REPLACED_UIDS = "StudyInstanceUID", "SeriesInstanceUID", "SOPInstanceUID", "FrameOfReferenceUID"


def write_deidentified(references: References, person: str, secret: str, folder: Path) -> None:
    """`person` is any stable name for the patient. It and the UIDs are hashed with `secret`."""
    for instance in references.stack.instances:
        image = _deidentified(instance, references, person, secret)
        image.save_as(folder / f"{image.SOPInstanceUID}.dcm", enforce_file_format=True)


def _deidentified(instance: Instance, references: References, person: str, secret: str) -> Dataset:
    original = pydicom.dcmread(instance.source.path, force=True)
    if original.get("BurnedInAnnotation") == "YES":
        raise Refusal("The images have text burnt into them, which cannot be removed safely.")
    mend_uids(original, references.study_uid, references.series_uid)
    image = _kept(original)
    image.file_meta = FileMetaDataset()
    image.file_meta.TransferSyntaxUID = instance.syntax
    for keyword in EMPTY_BUT_REQUIRED:
        image.setdefault(keyword, None)
    for keyword in REPLACED_UIDS:
        image.add_new(keyword, "UI", derived_uid(secret, original[keyword].value))
    image.PatientID = image.PatientName = f"P{derived_uid(secret, person)[-12:]}"
    image.SpecificCharacterSet = "ISO_IR 192"
    image.PatientIdentityRemoved = "YES"
    image.LongitudinalTemporalInformationModified = "REMOVED"
    method = Dataset()
    method.CodeValue, method.CodingSchemeDesignator = "113100", "DCM"
    method.CodeMeaning = "Basic Application Confidentiality Profile"
    image.DeidentificationMethodCodeSequence = [method]
    return image


def _kept(original: Dataset) -> Dataset:
    kept = Dataset()
    for keyword in KEPT.intersection(original.dir()):
        element = original[keyword]
        if element.VR == "SQ":
            kept.add_new(element.tag, "SQ", [_kept(item) for item in element.value])
        else:
            kept.add(element)
    return kept
