"""The command that generates data to try Viscera on."""

import shutil
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from inference.atomic import atomic_file, atomic_folder
from inference.refusal import Refusal
from webapp.cli.scans import NIFTI_SUFFIXES
from webapp.cli.terminal import progress_bar

if TYPE_CHECKING:
    from inference.volumes.scan import Details
    from inference.volumes.volume import Volume

FRAMES = 120


class SampleKind(StrEnum):
    CT = "ct"
    COLON = "colon"
    FRAMES = "frames"
    PHANTOM = "phantom"
    ULTRASOUND = "ultrasound"


def sample(
    kind: Annotated[
        SampleKind,
        Argument(
            help="ct: an abdomen; colon: a colonography; frames: stills; phantom: a video; "
            "ultrasound: the abdomen with a cine loop and a tracked sweep"
        ),
    ],
    out: Annotated[
        Path,
        Option(
            "--out", "-o", help="A scan as .nii.gz, or a .zip or folder of DICOM; a folder; an .mp4"
        ),
    ],
    labels: Annotated[
        Path | None, Option(help="Also write the abdomen's true labels, as NIfTI")
    ] = None,
) -> None:
    """Generate data to try Viscera on."""
    from inference.samples import abdomen, colon, endoscopy
    from inference.volumes.formats.nifti import write_nifti

    if labels and kind != SampleKind.CT:
        raise Refusal("Only the ct sample has labels.")
    remark = ""
    with progress_bar() as progress:
        progress(0, "Drawing")
        if kind == SampleKind.FRAMES:
            with atomic_folder(out) as scratch:
                endoscopy.write_frames(scratch, FRAMES, progress)
        elif kind == SampleKind.PHANTOM:
            with atomic_file(out) as scratch:
                endoscopy.write_phantom(scratch)
        elif kind == SampleKind.ULTRASOUND:
            from inference.export.clips import write_ultrasound_sample

            with atomic_folder(out) as scratch:
                write_ultrasound_sample(scratch)
        elif kind == SampleKind.COLON:
            _write_scan(colon.synthetic_colon(), colon.SAMPLE_DETAILS, out)
        else:
            volume, truth = abdomen.synthetic_abdomen()
            _write_scan(volume, abdomen.SAMPLE_DETAILS, out)
            remark = f" Its liver is {(truth.voxels > 0).sum() * truth.voxel_ml:,.0f} mL."
            if labels:
                with atomic_file(labels) as scratch:
                    write_nifti(truth, scratch)
    print(f"Wrote {out}.{remark}")


def _write_scan(volume: "Volume", details: "Details", out: Path) -> None:
    from inference.export.dicom_images import write_dicom_images
    from inference.volumes.formats.nifti import write_nifti

    if out.name.lower().endswith(NIFTI_SUFFIXES):
        with atomic_file(out) as scratch:
            write_nifti(volume, scratch)
    elif out.suffix.lower() == ".zip":
        with atomic_file(out) as scratch:
            write_dicom_images(volume, details, "CT", images := scratch.with_suffix(""))
            Path(shutil.make_archive(str(images), "zip", images)).rename(scratch)
            shutil.rmtree(images)
    else:
        with atomic_folder(out) as scratch:
            write_dicom_images(volume, details, "CT", scratch)
