"""Commands that work on ultrasound, with no database and no server."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from inference.atomic import atomic_file, atomic_folder
from inference.progress import Progress, span
from inference.refusal import Refusal
from webapp.cli.frames import Out
from webapp.cli.scans import NIFTI_SUFFIXES, ScanPath, Series
from webapp.cli.terminal import progress_bar

if TYPE_CHECKING:
    from inference.ultrasound.landmarks import Landmark
    from inference.volumes.volume import LabelMap, Volume

Configuration = Annotated[
    Path | None, Option(help="The PLUS XML file with ImageToProbe, if a sweep lacks it")
]
LANDMARK_COLUMNS = ["frame", "column", "row", "right_mm", "front_mm", "head_mm"]


def despeckle(
    frames: Annotated[
        Path, Argument(help="An image, a folder of images, a video, or DICOM or a PLUS sequence")
    ],
    out: Out,
) -> None:
    """Clean up ultrasound: blank what surrounds the fan, and reduce speckle. Colour is kept."""
    from inference.frames.filtering import filter_frames, is_video_file
    from inference.frames.images import is_image
    from inference.ultrasound.despeckling import Despeckler

    with progress_bar() as progress:
        if frames.is_file() and not is_image(frames.name) and not is_video_file(frames):
            _despeckle_clip(frames, out, progress)
        else:
            filter_frames(frames, out, Despeckler(), progress)


def _despeckle_clip(path: Path, out: Path, progress: Progress) -> None:
    from inference.export.clips import write_clip
    from inference.ultrasound.despeckling import despeckled
    from inference.ultrasound.formats import clip_at

    if out.exists() and out.samefile(path):
        raise Refusal(f"{out} is the input itself. Choose another name for the output.")
    with atomic_file(out) as scratch:
        write_clip(despeckled(clip_at(path), progress), scratch, "Despeckled")


def compound(
    sweep: Annotated[Path, Argument(help="A PLUS sequence: .mha, .mhd or .nrrd")],
    out: Annotated[Path, Option("--out", "-o", help="The .nii.gz or .nii file to write")],
    configuration: Configuration = None,
) -> None:
    """Make a volume of a tracked ultrasound sweep."""
    from inference.ultrasound.compounding import sweep_volume
    from inference.ultrasound.despeckling import despeckled
    from inference.ultrasound.formats import clip_at
    from inference.volumes.formats.nifti import write_nifti

    if not out.name.lower().endswith(NIFTI_SUFFIXES):
        raise Refusal(f"{out.name} must end in .nii.gz or .nii.")
    with progress_bar() as progress, atomic_file(out) as scratch:
        volume = sweep_volume(despeckled(clip_at(sweep, configuration)), progress)
        write_nifti(volume, scratch)
    print(*volume.notes, sep="\n", file=sys.stderr)


def place(
    ultrasound: Annotated[Path, Argument(help="DICOM, a PLUS sequence, a video or an image")],
    scan: ScanPath,
    out: Annotated[Path, Option("--out", "-o", help="A new or empty folder")],
    landmarks: Annotated[
        Path | None,
        Option(help=f"A CSV file of {', '.join(LANDMARK_COLUMNS)}. A sweep may do without"),
    ] = None,
    labels: Annotated[Path | None, Option(help="The CT's labels. Else it is segmented")] = None,
    configuration: Configuration = None,
    series: Series = None,
) -> None:
    """Place ultrasound in a CT, and draw the CT's liver, lesions and vessels on it."""
    from inference.frames.images import write_image
    from inference.ultrasound.despeckling import despeckled
    from inference.ultrasound.formats import clip_at
    from inference.ultrasound.overlay import overlays
    from inference.ultrasound.placing import place as find_place
    from inference.volumes.inventory import read_scan

    if (out / "fit.json").exists():
        raise Refusal(f"{out} already holds a fit, whose pictures would remain. Choose another.")
    clip, pairs = clip_at(ultrasound, configuration), _landmarks(landmarks) if landmarks else []
    with progress_bar() as progress, atomic_folder(out) as folder:
        progress(0, "Reading the scan")
        volume = read_scan(scan, series)
        placed = find_place(clip, volume, pairs, span(progress, 0.1, 0.4))
        frames = []
        if poses := placed.poses:
            structures = _labels(labels, volume, span(progress, 0.4, 0.6))
            for each in overlays(
                despeckled(clip), poses, volume, structures, span(progress, 0.6, 1)
            ):
                write_image(each.side_by_side(), folder / f"{each.number:05}.png", clip.synthetic)
                frames.append(each.described().model_dump())
        report = {"fit": placed.fit.model_dump(), "frames": frames}
        (folder / "fit.json").write_text(json.dumps(report), "utf-8")
    print(*clip.notes, placed.fit.verdict, *placed.fit.doubts, sep="\n")


def _landmarks(path: Path) -> "list[Landmark]":
    from inference.tables import read_table
    from inference.ultrasound.landmarks import Landmark

    rows = ([row[name] for name in LANDMARK_COLUMNS] for row in read_table(path, LANDMARK_COLUMNS))
    try:
        return [
            Landmark.model_validate({"frame": row[0], "pixel": row[1:3], "point_ras_mm": row[3:]})
            for row in rows
        ]
    except ValueError as error:
        raise Refusal(f"{path.name} must hold only numbers, and whole ones for frames.") from error


def _labels(path: Path | None, scan: "Volume", progress: Progress) -> "LabelMap":
    if path:
        from inference.sources import Source
        from inference.volumes.imported_labels import import_labels

        return import_labels(Source(path.name, path), scan)[0]
    from inference.liver.analysis import analyse
    from inference.models.file import load_model
    from inference.segmentation.segmenter import Segmenter

    return analyse(scan, Segmenter(load_model("liver")), progress).labels
