"""Ultrasound files made with pydicom and plain bytes, which owe nothing to the code under test."""

import zlib

import cv2
import numpy as np
from pydicom import Dataset, FileMetaDataset, uid
from scipy.spatial.transform import Rotation

from tests.support.dicom import identity

BEAD_MM, BEAD_RADIUS_MM = np.array([112.0, -31.0, 54.0]), 7
SWEEP_SIZE, SWEEP_PIXEL_MM = (80, 64), 0.5


def speckled(shape, level=90, seed=0):
    grains = cv2.GaussianBlur(np.random.default_rng(seed).normal(size=shape), (0, 0), 1)
    return (level * (1 + 0.15 * grains / grains.std())).clip(10, 255)


def screen(seed=0):
    """A scanner's screen of 320×240, and its fan: a dark disc in tissue, a banner, and a name."""
    rows, columns = np.indices((240, 320))
    reach, angle = np.hypot(columns - 160, rows - 10), np.arctan2(columns - 160, rows - 10)
    fan = (reach > 35) & (reach < 215) & (np.abs(angle) < 0.6)
    tissue = speckled(fan.shape, seed=seed) * np.where(
        np.hypot(columns - 130, rows - 150) < 14, 0.3, 1
    )
    picture = np.repeat((tissue * fan).astype(np.uint8)[..., None], 3, axis=2)
    picture[:20] = 40, 60, 100
    for place in (4, 14), (4, 50):
        cv2.putText(picture, "TESTER, T", place, cv2.FONT_HERSHEY_SIMPLEX, 0.4, (255,) * 3)
    return picture, fan


def region(bounds, cm, spatial_format=1, units=(3, 3)):
    item = Dataset()
    item.RegionSpatialFormat = spatial_format
    item.RegionLocationMinX0, item.RegionLocationMinY0 = bounds[:2]
    item.RegionLocationMaxX1, item.RegionLocationMaxY1 = bounds[2:]
    item.PhysicalUnitsXDirection, item.PhysicalUnitsYDirection = units
    item.PhysicalDeltaX, item.PhysicalDeltaY = cm
    return item


def cine(frames, meaning="RGB", **fields):
    dataset = Dataset()
    dataset.update(identity(SOPClassUID=uid.UltrasoundMultiFrameImageStorage, Modality="US"))
    dataset.file_meta = FileMetaDataset()
    dataset.set_pixel_data(np.array(frames), meaning, 8)
    dataset.update(fields)
    dataset.file_meta.MediaStorageSOPClassUID = dataset.SOPClassUID
    dataset.file_meta.MediaStorageSOPInstanceUID = dataset.SOPInstanceUID
    dataset.file_meta.ImplementationClassUID = uid.PYDICOM_IMPLEMENTATION_UID
    dataset.preamble = bytes(128)
    return dataset


def rigid(turn, shift):
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = Rotation.from_rotvec(turn).as_matrix(), shift
    return matrix


def text_of(matrix):
    return " ".join(map(str, np.ravel(matrix)))


IMAGE_TO_PROBE = rigid((0.3, -0.2, 1), (5, 40, -7)) @ np.diag([SWEEP_PIXEL_MM] * 2 + [0, 1])
CONFIGURATION = f"""<PlusConfiguration><CoordinateDefinitions>
<Transform From="Image" To="Probe" Matrix="{text_of(IMAGE_TO_PROBE)}" />
</CoordinateDefinitions></PlusConfiguration>""".encode()


def bead_sweep(lost=(), turn=(0.4, 0.1, -0.7), calibrated=True, count=30):
    """Frames that fan through a bright bead, and their fields. The patient's marker moves too.

    A lost frame is white all over, with a pose that is left over from the bead's middle.
    """
    rows, columns = np.indices(SWEEP_SIZE[::-1])
    pixels = np.stack([columns, rows, 0 * rows, 1 + 0 * rows], axis=-1)
    to_mm = np.diag([SWEEP_PIXEL_MM] * 2 + [1, 1])
    probe_to_plane = np.linalg.inv(rigid((0.3, -0.2, 1), (5, 40, -7)))
    frames, fields = [], {}
    for number, share in enumerate(np.linspace(-1, 1, count)):
        share = 0 if number in lost else share
        plane = rigid(turn, BEAD_MM) @ rigid((0.15 * share, 0, 0), (-18, -15, 12 * share))
        inside = np.linalg.norm((pixels @ (plane @ to_mm).T)[..., :3] - BEAD_MM, axis=-1)
        levels = speckled(rows.shape, seed=number) + 110 * (inside < BEAD_RADIUS_MM)
        frames.append(np.full_like(levels, 255) if number in lost else levels.clip(0, 255))
        reference = rigid((0, 0.01 * number, 0.5), (-200, number, 900))
        own = {
            "ProbeToTrackerTransform": text_of(reference @ plane @ probe_to_plane),
            "ProbeToTrackerTransformStatus": "INVALID" if number in lost[::2] else "OK",
            "ReferenceToTrackerTransform": text_of(reference),
            "ReferenceToTrackerTransformStatus": "MISSING" if number in lost[1::2] else "OK",
            "Timestamp": 300 + number / 20,
            **({"ImageToProbeTransform": text_of(IMAGE_TO_PROBE)} if calibrated else {}),
        }
        fields |= {f"Seq_Frame{number:04}_{key}": value for key, value in own.items()}
    return np.array(frames, np.uint8), fields


def as_metaimage(frames, fields, **changes):
    header = {
        **{"ObjectType": "Image", "NDims": 3, "CompressedData": True, "ElementType": "MET_UCHAR"},
        **{"DimSize": text_of(frames.shape[::-1]), "UltrasoundImageOrientation": "MFA", **fields},
        **changes,
    }
    header["ElementDataFile"] = header.pop("ElementDataFile", "LOCAL")
    text = "".join(f"{key} = {value}\r\n" for key, value in header.items()).encode()
    return text + zlib.compress(frames.tobytes()) * (header["ElementDataFile"] == "LOCAL")
