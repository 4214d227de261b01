"""A Volume as a series of DICOM images."""

import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from pydicom import Dataset, FileMetaDataset, uid
from pydicom.valuerep import format_number_as_ds

from inference.volumes.dicom.instance import DETAIL_KEYWORDS
from inference.volumes.geometry import LPS_TO_RAS, transform
from inference.volumes.scan import Details
from inference.volumes.volume import SYNTHETIC, Volume

EMPTY_BUT_REQUIRED = (
    *("PatientID", "PatientName", "PatientBirthDate", "PatientSex", "StudyID", "StudyDate"),
    *("StudyTime", "AccessionNumber", "ReferringPhysicianName", "SeriesNumber", "Manufacturer"),
    "PositionReferenceIndicator",
)
BY_MODALITY: dict[str, dict[str, Any]] = {
    "CT": {"SOPClassUID": uid.CTImageStorage, "KVP": None, "AcquisitionNumber": None},
    "MR": {
        **{"SOPClassUID": uid.MRImageStorage, "ScanningSequence": "RM", "SequenceVariant": "NONE"},
        **dict.fromkeys(["ScanOptions", "MRAcquisitionType", "EchoTime", "EchoTrainLength"]),
        "RepetitionTime": None,
    },
}


def derived_uid(*seeds: str) -> uid.UID:
    """Always the same for the same seeds, so that sending a thing twice stores it once."""
    digest = hashlib.sha256("\0".join(seeds).encode()).digest()
    return uid.UID(f"2.25.{int.from_bytes(digest[:16], 'big')}")


def content_seed(volume: Volume) -> str:
    digest = hashlib.sha256(volume.voxel_to_world.round(2).tobytes())
    digest.update(np.ascontiguousarray(volume.voxels[::2, ::2].T).data)
    return digest.hexdigest()


def dicom_images(volume: Volume, details: Details, modality: str) -> Iterator[Dataset]:
    """Axial slices in radiological order. UIDs that `details` lacks derive from the voxels."""
    seed, volume = content_seed(volume), volume.canonical()
    slope = 1.0
    if volume.voxels.dtype != np.int16 and not 1000 < np.abs(volume.voxels).max() < 32767:
        slope = float(np.abs(volume.voxels).max() or 1) / 32000
    width, height, depth = volume.shape
    spacing_mm = volume.spacing_mm
    directions = -(volume.voxel_to_world[:3, :2] / spacing_mm[:2]).T * LPS_TO_RAS
    shared = {
        **dict.fromkeys(EMPTY_BUT_REQUIRED),
        **{
            key: value for name, key in DETAIL_KEYWORDS.items() if (value := getattr(details, name))
        },
        **BY_MODALITY[modality],
        "SpecificCharacterSet": "ISO_IR 192",
        "Modality": modality,
        "ImageType": ["DERIVED", "SECONDARY", "AXIAL"],
        "StudyInstanceUID": details.study_uid or derived_uid(seed, "study"),
        "SeriesInstanceUID": details.series_uid or derived_uid(seed, "series"),
        "FrameOfReferenceUID": derived_uid(seed, "frame"),
        "BodyPartExamined": "ABDOMEN",
        "PatientPosition": None,
        "ImageOrientationPatient": _decimals(directions.ravel()),
        "PixelSpacing": _decimals(spacing_mm[1::-1]),
        "SliceThickness": _decimals(spacing_mm[2:]),
        "RescaleSlope": format_number_as_ds(slope),
        "RescaleIntercept": "0",
        **({"SyntheticData": "YES"} if SYNTHETIC in volume.notes else {}),
    }
    for k in range(depth):
        image = Dataset()
        image.update(shared)
        image.SOPInstanceUID = derived_uid(seed, image.SeriesInstanceUID, str(k))
        image.InstanceNumber = depth - k
        corner = transform(volume.voxel_to_world, (width - 1, height - 1, k))
        image.ImagePositionPatient = _decimals(corner * LPS_TO_RAS)
        plane = volume.voxels[::-1, ::-1, k].T
        stored = plane if plane.dtype == np.int16 else np.rint(plane / slope).astype(np.int16)
        image.set_pixel_data(stored, "MONOCHROME2", 16, generate_instance_uid=False)
        image.file_meta = FileMetaDataset()
        image.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian
        yield image


def _decimals(values: np.ndarray) -> list[str]:
    return [format_number_as_ds(round(value, 7) + 0.0) for value in values.tolist()]


def write_dicom_images(volume: Volume, details: Details, modality: str, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for image in dicom_images(volume, details, modality):
        image.save_as(folder / f"{image.InstanceNumber:04}.dcm", enforce_file_format=True)
