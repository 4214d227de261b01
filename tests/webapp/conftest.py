import pytest

from inference.volumes.formats.nifti import write_nifti


@pytest.fixture(scope="session")
def abdomen_files(small_abdomen, tmp_path_factory):
    """The small abdomen and its labels, as NIfTI files."""
    paths = [tmp_path_factory.mktemp("nifti") / name for name in ("ct.nii.gz", "labels.nii.gz")]
    for grid, path in zip(small_abdomen, paths, strict=True):
        write_nifti(grid, path)
    return paths
