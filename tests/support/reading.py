import io

import nibabel as nib
import pypdf

from tests.support.dicom import zipped


def add_labelled(client, scan, labels):
    """Uploads a scan with its labels, and returns the version that they make."""
    files = {
        name: nib.Nifti1Image(grid.voxels, grid.voxel_to_world).to_bytes()
        for name, grid in [("ct.nii", scan), ("labels.nii", labels)]
    }
    client.upload(zipped([], **files))
    return next(each for each in client.all("segmentations") if not each["report"]["model"])


def pdf_text(content):
    pages = pypdf.PdfReader(io.BytesIO(content)).pages
    return " ".join(" ".join(page.extract_text() for page in pages).split())
