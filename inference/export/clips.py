"""Ultrasound clips as files, and the ultrasound sample."""

import hashlib
from dataclasses import replace
from fractions import Fraction
from itertools import islice
from pathlib import Path

import numpy as np
from pydicom import Dataset, FileMetaDataset, uid
from pydicom.tag import Tag

from inference.export.dicom_images import (
    EMPTY_BUT_REQUIRED,
    content_seed,
    derived_uid,
    write_dicom_images,
)
from inference.frames.images import is_image, write_image
from inference.frames.recording import CODECS, recording
from inference.refusal import Refusal
from inference.samples.abdomen import SAMPLE_DETAILS, synthetic_abdomen
from inference.ultrasound.clip import USUAL_FRAME_S, Clip, Region
from inference.ultrasound.formats.dicom import CENTIMETRES, CORNERS, TWO_DIMENSIONAL
from inference.ultrasound.formats.plus import write_sweep
from inference.ultrasound.sample import sample_clips
from inference.volumes.dicom.instance import DETAIL_KEYWORDS
from inference.volumes.scan import Details

TISSUE = 1
MOST_DICOM_BYTES = 2 << 30


def write_clip(clip: Clip, path: Path, derivation: str) -> None:
    """In the format that the name ends in. `derivation` says how the frames were made."""
    suffix = path.suffix.lower()
    if suffix == ".dcm":
        _write_dicom(clip, path, derivation)
    elif suffix == ".mha" and clip.poses:
        write_sweep(clip, path)
    elif suffix in CODECS:
        _write_video(clip, path)
    elif is_image(path.name) and clip.count == 1:
        write_image(next(clip.pictures([0])), path, clip.synthetic)
    else:
        also = ".mha" if clip.poses else ".png" if clip.count == 1 else ".mkv"
        raise Refusal(f"{path.name} must end in .dcm, .mp4 or {also}.")


def _write_video(clip: Clip, path: Path) -> None:
    times_s = [time_s for time_s, _ in islice(clip.frames(), 2)]
    frame_s = Fraction(max(round(1000 * (times_s[-1] - times_s[0] or USUAL_FRAME_S)), 1), 1000)
    with recording(path, 1 / frame_s, clip.synthetic) as recorder:
        for time_s, picture in clip.frames():
            recorder.add(picture, Fraction(time_s), frame_s)


def _write_dicom(clip: Clip, path: Path, derivation: str) -> None:
    """A new series in the clip's study, uncompressed."""
    if 3 * clip.count * clip.size[0] * clip.size[1] > MOST_DICOM_BYTES:
        raise Refusal(f"{clip.name} is too long to write as DICOM. Write it as .mp4.")
    times_s, pictures = zip(*clip.frames(), strict=True)
    pixels, details = np.stack(pictures), clip.details or Details()
    seed, image = hashlib.sha256(pixels.data).hexdigest(), Dataset()
    image.update(
        {
            **dict.fromkeys([*EMPTY_BUT_REQUIRED[:-1], "PatientOrientation", "Laterality"]),
            **{
                key: text
                for name, key in DETAIL_KEYWORDS.items()
                if (text := getattr(details, name))
            },
            **{"SpecificCharacterSet": "ISO_IR 192", "Modality": "US", "InstanceNumber": 1},
            "SOPClassUID": uid.UltrasoundMultiFrameImageStorage,
            "StudyInstanceUID": details.study_uid or derived_uid(seed, "study"),
            "SeriesInstanceUID": derived_uid(seed, details.study_uid, "series"),
            "SOPInstanceUID": derived_uid(seed, details.study_uid),
            "ImageType": ["DERIVED", "SECONDARY"],
            "DerivationDescription": derivation,
            "FrameIncrementPointer": Tag("FrameTimeVector"),
            "FrameTimeVector": [f"{ms:.6g}" for ms in 1000 * np.diff(times_s, prepend=times_s[0])],
            **({"SyntheticData": "YES"} if clip.synthetic else {}),
        }
    )
    if clip.regions:
        image.SequenceOfUltrasoundRegions = [_item(region) for region in clip.regions]
    grey = all((picture == picture[..., :1]).all() for picture in pictures)
    stored, meaning = (pixels[..., 0], "MONOCHROME2") if grey else (pixels, "RGB")
    image.set_pixel_data(stored, meaning, 8, generate_instance_uid=False)
    image.NumberOfFrames = len(pictures)
    image.file_meta = FileMetaDataset()
    image.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian
    image.save_as(path, enforce_file_format=True)


def _item(region: Region) -> Dataset:
    item, bounds = Dataset(), (region.left, region.top, region.right, region.bottom)
    item.RegionSpatialFormat, item.RegionDataType, item.RegionFlags = TWO_DIMENSIONAL, TISSUE, 0
    item.update({f"RegionLocation{name}": at for name, at in zip(CORNERS, bounds, strict=True)})
    for axis, side_mm in zip("XY", region.pixel_mm, strict=True):
        item.update(
            {f"PhysicalUnits{axis}Direction": CENTIMETRES, f"PhysicalDelta{axis}": side_mm / 10}
        )
    return item


def write_ultrasound_sample(folder: Path) -> None:
    """The synthetic CT in `ct`, with `loop.dcm` and `sweep.igs.mha` of the same study."""
    scan, labels = synthetic_abdomen()
    loop, sweep = sample_clips(scan, labels)
    study_uid = derived_uid(content_seed(scan), "study")
    folder.mkdir(exist_ok=True)
    write_dicom_images(scan, replace(SAMPLE_DETAILS, study_uid=study_uid), "CT", folder / "ct")
    loop = replace(loop, details=loop.details and replace(loop.details, study_uid=study_uid))
    _write_dicom(loop, folder / loop.name, "Simulated from a synthetic CT")
    write_sweep(sweep, folder / sweep.name)
