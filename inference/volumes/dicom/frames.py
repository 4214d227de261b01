"""One slice's place and scaling, from a classic header or an enhanced one's functional groups."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from pydicom import Dataset

from inference.limits import check_voxel_count
from inference.volumes.dicom import tags
from inference.volumes.dicom.instance import Instance, refusing_damage
from inference.volumes.geometry import LPS_TO_RAS, Vector

ACQUISITION_CODES = (
    *("AcquisitionNumber", "TemporalPositionIdentifier", "EchoNumbers", "EchoTime"),
    *("ImageType", "ConvolutionKernel"),
)


@dataclass(frozen=True, eq=False)
class Frame:
    instance: Instance
    index: int
    size: tuple[int, int]
    """Columns, then rows."""

    origin: Vector
    steps: Vector
    """From one column to the next, and from one row to the next, in RAS millimetres."""

    slope: float
    intercept: float
    content: Dataset
    """Where this frame's time and place in a sequence are kept."""

    @property
    def acquired_s(self) -> float | None:
        own = tags.seconds(self.content, "FrameAcquisitionDateTime")
        return own or tags.seconds(self.instance.header, "AcquisitionTime")

    @property
    def order(self) -> tuple[float, ...]:
        """As the scanner made them."""
        header = self.instance.header
        numbers = (tags.code(header, key) for key in ("AcquisitionNumber", "InstanceNumber"))
        return self.acquired_s or 0, *(int(n) if n.isdecimal() else 0 for n in numbers), self.index

    def acquisition(self) -> tuple[object, ...]:
        """Values of which any may tell one pass over the patient from another."""
        codes = [tags.code(self.instance.header, keyword) for keyword in ACQUISITION_CODES]
        if self.content is self.instance.header:
            return *codes, None, None, None
        keywords = "FrameAcquisitionNumber", "TemporalPositionIndex", "StackID"
        return *codes, *(tags.text(self.content.get(keyword)) for keyword in keywords)


def frames_of(instance: Instance) -> list[Frame]:
    """Empty if the image does not say where in the patient it lies."""
    header = instance.header
    with refusing_damage(instance.source):
        size = tags.short(header, "Columns"), tags.short(header, "Rows")
        count = instance.frame_count
        check_voxel_count(instance.source.name, (*size, count))
        per_frame = header.get("PerFrameFunctionalGroupsSequence")
        if not per_frame:
            frames = [_frame(instance, 0, size, []) if count == 1 else None]
        elif len(per_frame) != count:
            raise ValueError("frames and functional groups differ in number")
        else:
            shared = list(header.get("SharedFunctionalGroupsSequence") or [])
            frames = [_frame(instance, i, size, [own, *shared]) for i, own in enumerate(per_frame)]
    return [frame for frame in frames if frame] if all(frames) else []


def _frame(
    instance: Instance, index: int, size: tuple[int, int], groups: list[Dataset]
) -> Frame | None:
    def holder(sequence: str) -> Dataset:
        found: Dataset = next((g.get(sequence)[0] for g in groups if g.get(sequence)), header)
        return found

    header = instance.header
    position = tags.numbers(holder("PlanePositionSequence"), "ImagePositionPatient")
    orientation = tags.code(holder("PlaneOrientationSequence"), "ImageOrientationPatient")
    spacing = tags.code(holder("PixelMeasuresSequence"), "PixelSpacing")
    if not (position and orientation and spacing):
        return None
    scaling = holder("PixelValueTransformationSequence")
    (slope,) = tags.numbers(scaling, "RescaleSlope") or [1.0]
    (intercept,) = tags.numbers(scaling, "RescaleIntercept") or [0.0]
    if not np.isfinite([*position, slope, intercept]).all():
        raise ValueError("not a number")
    origin, steps = LPS_TO_RAS * position, _steps(orientation, spacing)
    content = holder("FrameContentSequence")
    return Frame(instance, index, size, origin, steps, slope or 1, intercept, content)


@lru_cache(maxsize=64)
def _steps(orientation: str, spacing: str) -> Vector:
    along_row, down_column = np.array(orientation.split("\\"), float).reshape(2, 3) * LPS_TO_RAS
    lengths = np.linalg.norm([along_row, down_column], axis=1)
    if not (np.allclose(lengths, 1, atol=0.05) and abs(along_row @ down_column) < 0.05):
        raise ValueError("the orientation is not two perpendicular directions")
    # Rounding in the header leaves them slightly out of square.
    along_row /= lengths[0]
    down_column -= (down_column @ along_row) * along_row
    down_column /= np.linalg.norm(down_column)
    between_rows, between_columns = map(float, spacing.split("\\"))
    if not (between_rows > 0 and between_columns > 0):
        raise ValueError("the pixel spacing is not positive")
    return np.stack([along_row * between_columns, down_column * between_rows])
