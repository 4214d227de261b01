"""The images that a DICOM result refers to. Reading is lenient, so headers may need mending."""

import re
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydicom import Dataset, uid
from scipy import ndimage

from inference.export.dicom_images import (
    BY_MODALITY,
    EMPTY_BUT_REQUIRED,
    derived_uid,
    write_dicom_images,
)
from inference.sources import sources_at
from inference.volumes.dicom import tags
from inference.volumes.dicom.stack import Stack
from inference.volumes.geometry import affine_from, bounding_box, transform
from inference.volumes.inventory import take_inventory
from inference.volumes.scan import Details
from inference.volumes.volume import LabelMap, Volume

VALID = {
    "PatientSex": "[MFO]",
    "PatientBirthDate": r"\d{8}",
    "StudyDate": r"\d{8}",
    "StudyTime": r"\d{2,6}(\.\d{1,6})?",
}
TEXTS = "PatientName", "PatientID", "ReferringPhysicianName", "StudyDescription", "StudyID"


@dataclass(frozen=True, eq=False)
class References:
    stack: Stack
    study_uid: str
    series_uid: str
    """The images' own, or stand-ins for those that an anonymiser removed."""

    @classmethod
    def of(cls, stack: Stack, seed: str) -> Self:
        """With any stand-ins made from `seed`."""
        study_uid = stack.details.study_uid or derived_uid(seed, "study")
        return cls(stack, study_uid, stack.details.series_uid or derived_uid(seed, "series"))

    def headers(self) -> list[Dataset]:
        headers = []
        for instance in self.stack.instances:
            header = Dataset(dict(instance.header.items()))
            header.set_original_encoding(
                *instance.header.original_encoding, instance.header.original_character_set
            )
            header.file_meta = instance.header.file_meta
            mend_uids(header, self.study_uid, self.series_uid)
            _mend_patient(header)
            headers.append(header)
        return headers

    def on_frames(self, labels: LabelMap) -> NDArray[np.uint8]:
        """`labels` as frames, rows and columns of the images, even tilted or uneven ones."""
        order = {instance: number for number, instance in enumerate(self.stack.instances)}
        frames = sorted(self.stack.frames, key=lambda frame: (order[frame.instance], frame.index))
        planes = np.zeros((len(frames), *frames[0].size[::-1]), np.uint8)
        if (box := bounding_box(labels.voxels)) is None:
            return planes
        labels = labels.cropped(box)
        world_to_label = np.linalg.inv(labels.voxel_to_world)
        for plane, frame in zip(planes, frames, strict=True):
            along_row, down_column = frame.steps
            steps = [np.cross(along_row, down_column), down_column, along_row]
            to_label = world_to_label @ affine_from(steps, frame.origin)
            corners = transform(to_label, list(product([0], *((0, side) for side in plane.shape))))
            # Most frames of a long scan pass the labels by.
            if (corners.max(axis=0) > -1).all() and (corners.min(axis=0) < labels.shape).all():
                ndimage.affine_transform(
                    labels.voxels, to_label, output=plane[None], order=0, mode="grid-constant"
                )
        return planes


def as_stack(volume: Volume, details: Details, modality: str, folder: Path) -> Stack:
    """Images to refer to, written into `folder`, for a scan that did not come as DICOM."""
    write_dicom_images(volume, details, modality, folder)
    (stack,) = take_inventory(sources_at(folder)).scans
    assert isinstance(stack, Stack)
    return stack


def mend_uids(header: Dataset, study_uid: str, series_uid: str) -> None:
    """Fill in missing UIDs, the same way every time."""
    place = [tags.code(header, key) for key in ("ImagePositionPatient", "InstanceNumber")]
    stand_ins = {
        "StudyInstanceUID": study_uid,
        "SeriesInstanceUID": series_uid,
        "FrameOfReferenceUID": derived_uid(study_uid, series_uid, "frame"),
        "SOPInstanceUID": derived_uid(series_uid, *place),
        "SOPClassUID": tags.code(header.file_meta, "MediaStorageSOPClassUID")
        or BY_MODALITY.get(tags.code(header, "Modality"), BY_MODALITY["CT"])["SOPClassUID"],
    }
    for keyword, stand_in in stand_ins.items():
        if not tags.code(header, keyword):
            header.add_new(keyword, "UI", uid.UID(str(stand_in)))


def _mend_patient(header: Dataset) -> None:
    for keyword in TEXTS:
        if keyword in header:
            # As plain text, so that it is written in the result's character set.
            header.add_new(keyword, header[keyword].VR, tags.text(header.get(keyword)))
    for keyword in EMPTY_BUT_REQUIRED:
        if keyword not in header or not re.fullmatch(
            VALID.get(keyword, ".*"), tags.code(header, keyword)
        ):
            header.pop(keyword, None)
            setattr(header, keyword, None)
