"""NIfTI in and out."""

from pathlib import Path
from typing import IO, Any

import nibabel as nib
import numpy as np
from isal import igzip, isal_zlib
from nibabel.spatialimages import HeaderDataError
from nibabel.wrapstruct import WrapStructError
from numpy.typing import NDArray

from inference.refusal import Refusal, cut_short
from inference.volumes.formats.blocks import read_block, refusing_damage, volume_shape
from inference.volumes.geometry import Affine
from inference.volumes.rescaling import rescaled
from inference.volumes.stacking import without_shear
from inference.volumes.volume import SYNTHETIC, Grid, LabelMap, Volume

MM_PER_UNIT = {1: 1000.0, 3: 0.001}
"""By the low three bits of `xyzt_units`; millimetres are 2, and unknown units are taken as such."""


def is_nifti(path: Path, name: str) -> bool:
    try:
        with _open(path) as stream:
            start = stream.read(348)
    except (EOFError, igzip.BadGzipFile, isal_zlib.error):
        start = b""
    if len(start) < 348 and name.lower().endswith((".nii", ".nii.gz")):
        raise cut_short(name)
    return _header_type(start) is not None


def read_nifti(path: Path, name: str | None = None) -> Volume:
    """`name` is what messages call the file."""
    name = name or path.name
    stored, scaling, affine, header = _read(path, name)
    volume = without_shear(name, rescaled(stored, *scaling), affine)
    if header["descrip"].item() == SYNTHETIC.encode():
        volume = volume.noted(SYNTHETIC)
    return volume if header["sform_code"] or header["qform_code"] else volume.unoriented()


def read_labels(path: Path, name: str | None = None) -> LabelMap:
    name = name or path.name
    values, scaling, affine, _ = _read(path, name)
    if values.dtype == np.uint8 and scaling == (1, 0):
        return LabelMap(values, affine)
    values = rescaled(values, *scaling)
    labels = np.rint(values.clip(0, 255)).astype(np.uint8)
    if np.abs(labels - values).max() > 0.01:
        raise Refusal(f"{name} is no label map: its values are not whole numbers from 0 to 255.")
    return LabelMap(labels, affine)


def write_nifti(grid: Grid, path: Path) -> None:
    """Compressed if `path` ends in .gz."""
    image = nib.Nifti1Image(grid.voxels, grid.voxel_to_world)
    image.header.set_xyzt_units("mm")
    # A guessed orientation must not come out looking like a recorded one.
    code = "scanner" if grid.oriented else "unknown"
    image.set_qform(grid.voxel_to_world, code)
    image.set_sform(grid.voxel_to_world, code)
    if isinstance(grid, Volume) and SYNTHETIC in grid.notes:
        image.header["descrip"] = SYNTHETIC
    compress = path.suffix.lower() == ".gz"
    with igzip.open(path, "wb", compresslevel=1) if compress else path.open("wb") as stream:
        image.to_stream(stream)


def _open(path: Path) -> IO[bytes]:
    with path.open("rb") as stream:
        compressed = stream.read(2) == b"\x1f\x8b"
    return igzip.open(path, "rb") if compressed else path.open("rb")


def _header_type(start: bytes) -> type[nib.Nifti1Header] | None:
    if start[344:348] == b"n+1\0":
        return nib.Nifti1Header
    return nib.Nifti2Header if start[4:8] == b"n+2\0" else None


def _read(path: Path, name: str) -> tuple[NDArray[Any], tuple[float, float], Affine, Any]:
    with refusing_damage(name, "NIfTI", HeaderDataError, WrapStructError), _open(path) as stream:
        start = stream.read(nib.Nifti2Header.sizeof_hdr)
        if (header_type := _header_type(start)) is None:
            raise Refusal(f"{name} is not a NIfTI file.")
        header = header_type(start[: header_type.sizeof_hdr], check=False)
        if header["pixdim"][0] == 0:
            header["pixdim"][0] = 1  # The standard's reading of an unset handedness.
        shape, dtype = volume_shape(name, header.get_data_shape()), header.get_data_dtype()
        if dtype.kind not in "iuf":
            raise Refusal(f"{name} holds colour or complex values, not a scan's intensities.")
        affine = header.get_best_affine().astype(np.float64)
        affine[:3] *= MM_PER_UNIT.get(int(header["xyzt_units"]) & 7, 1.0)
        slope, intercept = header.get_slope_inter()
        stream.seek(max(header.get_data_offset(), header.single_vox_offset))
        return read_block(stream, shape, dtype), (slope or 1, intercept or 0), affine, header
