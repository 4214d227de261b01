"""DICOM series made with pydicom alone, so that they owe nothing to the code under test."""

import io
import subprocess
import zipfile

import numpy as np
from pydicom import Dataset, FileMetaDataset, uid

LPS = np.array([-1, -1, 1])
ORIENTATIONS = {
    "head first supine": ((1, 0, 0), (0, 1, 0)),
    "feet first": ((-1, 0, 0), (0, 1, 0)),
    "prone": ((-1, 0, 0), (0, -1, 0)),
    "on the side": ((0, 1, 0), (-1, 0, 0)),
    "coronal": ((1, 0, 0), (0, 0, -1)),
    "sagittal": ((0, 1, 0), (0, 0, -1)),
    "oblique": ((0.8, 0.6, 0), (-0.6, 0.8, 0)),
}
BALL_RAS, BALL_MM = np.array([9.0, -5.0, 4.0]), 14


def ball(points_ras):
    """A soft-edged ball of 200 HU in air, off centre along every axis."""
    depth = BALL_MM - np.linalg.norm(points_ras - BALL_RAS, axis=-1)
    return np.rint(-1000 + 1200 * np.clip(0.5 + depth / 4, 0, 1)).astype(np.int16)


def image(pixels, position, orientation, spacing, **fields):
    """`spacing` is between rows, then between columns. A field given as None is left out."""
    dataset = Dataset()
    dataset.file_meta = FileMetaDataset()
    dataset.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian
    dataset.set_pixel_data(np.ascontiguousarray(pixels), "MONOCHROME2", 16)
    values = {
        "SOPClassUID": uid.CTImageStorage,
        "Modality": "CT",
        "ImageType": ["ORIGINAL", "PRIMARY", "AXIAL"],
        "ImagePositionPatient": [round(float(v), 4) for v in position],
        "ImageOrientationPatient": [round(float(v), 6) for v in np.ravel(orientation)],
        "PixelSpacing": list(spacing),
        "SliceThickness": 5,
        "RescaleSlope": 1,
        "RescaleIntercept": 0,
        **fields,
    }
    dataset.update({key: value for key, value in values.items() if value is not None})
    dataset.file_meta.MediaStorageSOPClassUID = values["SOPClassUID"]
    dataset.file_meta.MediaStorageSOPInstanceUID = dataset.SOPInstanceUID
    dataset.file_meta.ImplementationClassUID = uid.PYDICOM_IMPLEMENTATION_UID
    dataset.preamble = bytes(128)
    return dataset


def identity(**fields):
    return {
        "PatientName": "Tester^Terry",
        "PatientID": "MRN-40417",
        "PatientBirthDate": "19610318",
        "StudyDate": "20260214",
        "StudyInstanceUID": uid.generate_uid(),
        "SeriesInstanceUID": uid.generate_uid(),
        "FrameOfReferenceUID": uid.generate_uid(),
        "SeriesNumber": 3,
        **fields,
    }


def ball_series(
    orientation=((1, 0, 0), (0, 1, 0)), heights=range(-30, 31, 2), table=None, **fields
):
    """Slices through `ball`, `heights` apart along `table`, which is their normal by default."""
    along_row, down_column = np.array(orientation, float)
    table = np.cross(along_row, down_column) if table is None else np.array(table)
    rows, columns = np.mgrid[:48, :64]
    offsets = columns[..., None] * along_row * 1.0 + rows[..., None] * down_column * 1.5
    fields, images = identity(**fields), []
    for number, height in enumerate(heights, start=1):
        corner = height * table - 31.5 * along_row - 35.25 * down_column
        pixels = ball((corner + offsets) * LPS)
        images.append(
            image(pixels, corner, orientation, (1.5, 1.0), InstanceNumber=number, **fields)
        )
    return images


def series_of(volume, **fields):
    """A Volume whose axes are RAS, as a head-first supine series."""
    fields, (x_mm, y_mm, _) = identity(**fields), volume.spacing_mm
    last_x, last_y = volume.shape[0] - 1, volume.shape[1] - 1
    return [
        image(
            volume.voxels[::-1, ::-1, k].T,
            (volume.voxel_to_world @ (last_x, last_y, k, 1))[:3] * LPS,
            ORIENTATIONS["head first supine"],
            (y_mm, x_mm),
            InstanceNumber=k + 1,
            **fields,
        )
        for k in range(volume.shape[2])
    ]


def encoded(dataset):
    buffer = io.BytesIO()
    dataset.save_as(buffer)
    return buffer.getvalue()


def saved(images, folder, prefix="IM"):
    folder.mkdir(parents=True, exist_ok=True)
    for number, dataset in enumerate(images):
        dataset.save_as(folder / f"{prefix}{number}")
    return folder


def zipped(images, **others):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for number, dataset in enumerate(images):
            archive.writestr(f"study/IM{number}", encoded(dataset))
        for name, content in others.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def dciodvfy_errors(path):
    output = subprocess.run(
        ["dciodvfy", path], capture_output=True, text=True, errors="replace"
    ).stderr
    assert output
    return [line for line in output.splitlines() if line.startswith(("Error", "Abort"))]


def assert_is_the_ball(volume, tolerance_hu=0):
    indices = np.indices(volume.shape).transpose(1, 2, 3, 0)
    points = indices @ volume.voxel_to_world[:3, :3].T + volume.voxel_to_world[:3, 3]
    assert np.abs(volume.voxels - ball(points)).max() <= tolerance_hu + 1
    expected_ml = 4 / 3 * np.pi * BALL_MM**3 / 1000
    assert abs((volume.voxels > -400).sum() * volume.voxel_ml / expected_ml - 1) < 0.04
