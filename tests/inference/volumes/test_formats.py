import gzip

import nibabel as nib
import numpy as np
import pytest
import SimpleITK as sitk
from hypothesis import given
from hypothesis import strategies as st

from inference.refusal import Refusal
from inference.volumes.formats.nifti import write_nifti
from inference.volumes.inventory import read_scan
from tests.support.dicom import assert_is_the_ball, ball, zipped

AFFINE = nib.affines.from_matvec(np.diag([1.0, 1.5, 2.0]), (-30, -33, -28))


def ball_image(affine=AFFINE, kind=nib.Nifti1Image):
    indices = np.indices((60, 44, 30)).transpose(1, 2, 3, 0)
    return kind(ball(nib.affines.apply_affine(affine, indices)), affine)


def written(image, path):
    content = image.to_bytes()
    path.write_bytes(gzip.compress(content) if path.suffix.lower() == ".gz" else content)
    return path


@given(order=st.permutations(range(3)), signs=st.tuples(*[st.sampled_from([1, -1])] * 3))
def test_any_axis_order_gives_the_same_canonical_volume(order, signs, tmp_path_factory):
    image = ball_image().as_reoriented(np.column_stack([order, signs]))
    volume = read_scan(written(image, tmp_path_factory.mktemp("nifti") / "a.nii")).canonical()
    assert np.array_equal(volume.voxels, ball_image().dataobj)
    assert np.allclose(volume.voxel_to_world, AFFINE)


def only_qform(image):
    image.set_qform(AFFINE, 1)
    image.set_sform(None, 0)
    return image


def scaled(image):
    image = nib.Nifti1Image((image.get_fdata() * 2 + 2000).astype("u2"), AFFINE)
    image.header.set_slope_inter(0.5, -1000)
    return image


def in_metres(image):
    image = nib.Nifti1Image(np.asarray(image.dataobj), np.diag([1e-3, 1e-3, 1e-3, 1]) @ AFFINE)
    image.header.set_xyzt_units("meter")
    return image


VARIANTS = {
    "sform only": lambda image: image,
    "qform only": only_qform,
    "scl_slope": scaled,
    "metres": in_metres,
    "fourth axis": lambda image: nib.Nifti1Image(image.get_fdata()[..., None], AFFINE),
    "NIfTI-2": lambda _: ball_image(kind=nib.Nifti2Image),
    "big endian": lambda image: nib.Nifti1Image(
        image.dataobj, AFFINE, image.header.as_byteswapped(">")
    ),
}


@pytest.mark.parametrize("variant", VARIANTS.values(), ids=VARIANTS)
def test_nifti_variants_give_the_same_result(variant, tmp_path):
    assert_is_the_ball(read_scan(written(variant(ball_image()), tmp_path / "SCAN.NII.GZ")))


def test_a_sheared_nifti_comes_out_square(tmp_path):
    sheared = AFFINE.copy()
    sheared[1, 2] = 0.6
    volume = read_scan(written(ball_image(sheared), tmp_path / "a.nii"))
    assert np.allclose(volume.voxel_to_world[:3, :3], AFFINE[:3, :3])
    assert_is_the_ball(volume, tolerance_hu=120)


def test_without_either_form_the_sides_are_unknown_and_stay_so(tmp_path):
    image = ball_image()
    image.set_sform(None, 0)
    image.set_qform(None, 0)
    volume = read_scan(
        written(nib.Nifti1Image(image.dataobj, None, image.header), tmp_path / "a.nii")
    )
    assert "left and right are unknown" in volume.notes[0]
    write_nifti(volume, tmp_path / "b.nii.gz")
    assert not read_scan(tmp_path / "b.nii.gz").oriented


def by_itk(name, folder, compress=False):
    turned = ball_image().as_reoriented([[1, -1], [2, 1], [0, -1]])
    image = sitk.ReadImage(written(turned, folder / "source.nii"))
    sitk.WriteImage(image, folder / name, compress)
    (folder / "source.nii").unlink()
    return folder / name


@pytest.mark.parametrize("compress", [False, True])
@pytest.mark.parametrize("name", ["a.nrrd", "a.nhdr", "a.mha", "a.mhd"])
def test_what_itk_writes_is_read_alone_or_in_its_folder(name, compress, tmp_path):
    assert_is_the_ball(read_scan(by_itk(name, tmp_path, compress)))
    assert_is_the_ball(read_scan(tmp_path))


@pytest.mark.parametrize("name", ["a.nhdr", "a.mhd"])
def test_detached_data_is_followed_only_inside_the_upload(name, tmp_path):
    header = by_itk(name, tmp_path).read_text()
    (inner := tmp_path / "upload").mkdir()
    for elsewhere in str(tmp_path / "a.raw"), "../a.raw":
        (inner / name).write_text(header.replace("a.raw", elsewhere))
        (tmp_path / "a.zip").write_bytes(zipped([], **{name: (inner / name).read_bytes()}))
        for path in inner, inner / name, tmp_path / "a.zip":
            with pytest.raises(Refusal, match="did not come with it"):
                read_scan(path)


@pytest.mark.parametrize("compress", [False, True])
@pytest.mark.parametrize("name", ["a.nrrd", "a.mha", "a.nii", "a.nii.gz"])
def test_a_file_cut_short_is_refused_by_name(name, compress, tmp_path):
    path = by_itk(name, tmp_path, compress)
    path.write_bytes(path.read_bytes()[:-900])
    with pytest.raises(Refusal, match=f"{name} is cut short"):
        read_scan(path)


@given(
    name=st.sampled_from(["a.nii", "a.nrrd", "a.mha"]),
    changes=st.lists(st.tuples(st.integers(8, 300), st.integers(0, 255)), min_size=1, max_size=8),
)
def test_a_damaged_header_is_read_or_refused_but_never_crashes(name, changes, tmp_path_factory):
    content = bytearray((path := by_itk(name, tmp_path_factory.mktemp("fuzz"))).read_bytes())
    for at, value in changes:
        content[at] = value
    path.write_bytes(content)
    try:
        outcome = np.isfinite(read_scan(path).voxel_to_world).all()
    except Refusal as refusal:
        outcome = name in str(refusal)
    assert outcome
