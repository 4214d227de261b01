"""Sound files of each kind that users upload, and ways to damage them."""

import gzip
import io
import zipfile

import nibabel
import numpy as np
from pydicom import uid

from inference.frames.images import is_image, read_image
from inference.models.locating import BUNDLED
from inference.refusal import Refusal
from inference.volumes.inventory import read_scan
from tests.support.dicom import ball_series, zipped
from tests.support.frames import blotches, image_bytes

EXTREMES = b"\xff\xff\xff\xff", b"\xff\xff\xff\x7f", b"\0\0\0\0", b"\0\0\xc0\x7f", b"9e99", b"-1"


def sound_files():
    def series(syntax=None):
        images = ball_series(heights=[0, 2, 4])
        for image in images if syntax else ():
            image.compress(syntax, generate_instance_uid=False)
        return zipped(images)

    voxels = np.random.default_rng(0).integers(-1000, 1000, (16, 16, 16), np.int16)
    nifti = nibabel.Nifti1Image(voxels, np.eye(4)).to_bytes()
    pictures = {"a.png": "PNG", "a.jpg": "JPEG", "a.tif": "TIFF", "a.webp": "WEBP", "a.bmp": "BMP"}
    return {
        "dicom.zip": series(),
        "dicom-rle.zip": series(uid.RLELossless),
        "dicom-jpeg-ls.zip": series(uid.JPEGLSLossless),
        "archive.zip": series(),
        "a.nii": nifti,
        "a.nii.gz": gzip.compress(nifti),
        **{name: image_bytes(blotches(0), kind) for name, kind in pictures.items()},
        "a.safetensors": (BUNDLED / "desmoking.safetensors").read_bytes(),
    }


def mutated(name, content, draw):
    """For DICOM, one file within a sound zip. Headers, at both ends, take most of the damage."""
    if name.startswith("dicom"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            files = {each: archive.read(each) for each in archive.namelist()}
        chosen = draw.choice(sorted(files))
        return zipped([], **files | {chosen: mutated("", files[chosen], draw)})
    data = bytearray(content)
    header = 8 + int.from_bytes(data[:8], "little") if name.endswith("safetensors") else 1200
    for _ in range(draw.choice([1, 1, 2, 6])):
        reach = min(draw.choice([64, 400, header, header, len(data)]), len(data))
        at = draw.randrange(reach) if draw.random() < 0.8 else len(data) - 1 - draw.randrange(reach)
        new = draw.choice(
            [draw.randbytes(1), str(draw.randrange(10)).encode(), draw.choice(EXTREMES)]
        )
        data[at : at + len(new)] = new
    return bytes(data[: draw.randrange(len(data))] if draw.random() < 0.1 else data)


def read(path):
    """ "read" or "refused". Anything else is raised."""
    try:
        if path.suffix == ".safetensors":
            from inference.models.file import load_model
            from inference.tasks import find_task

            model = load_model(path)
            find_task(model.card.task).runner(model)
        elif is_image(path.name):
            read_image(path)
        else:
            read_scan(path)
    except Refusal:
        return "refused"
    return "read"
