"""A scan whose picture anyone can calculate: one bead of bone, off centre along every axis."""

import nibabel as nib
import numpy as np

BEAD_RAS, BEAD_MM = np.array([50.0, 40.0, 30.0]), 20


def bead_scan():
    affine = nib.affines.from_matvec(np.diag([2.0, 2, 2]), (-90, -90, -90))
    distance = np.linalg.norm(
        np.indices((91, 91, 91)).transpose(1, 2, 3, 0) * 2 - 90 - BEAD_RAS, axis=-1
    )
    return nib.Nifti1Image(
        (200 + 300 * (BEAD_MM - distance)).clip(-1000, 1400).astype("i2"), affine
    ).to_bytes()


def bead_session(member):
    member.upload(bead_scan(), "bead.nii")
    created = member.post("/api/sessions/", json={"series": member.all("series")[0]["id"]})
    return created.raise_for_status().json()["id"]
