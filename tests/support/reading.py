import io

import nibabel as nib
import pypdf

from tests.support.dicom import series_of, zipped


def add_labelled(client, scan, labels, dicom=False):
    """Uploads a scan with its labels, and returns the version that they make."""
    grids = {"labels.nii": labels} if dicom else {"ct.nii": scan, "labels.nii": labels}
    files = {
        name: nib.Nifti1Image(g.voxels, g.voxel_to_world).to_bytes() for name, g in grids.items()
    }
    client.upload(zipped(series_of(scan) if dicom else [], **files))
    return next(each for each in client.all("segmentations") if not each["report"]["model"])


def pdf_text(content):
    pages = pypdf.PdfReader(io.BytesIO(content)).pages
    return " ".join(" ".join(page.extract_text() for page in pages).split())
