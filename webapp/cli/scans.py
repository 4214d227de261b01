"""Commands that work on one scan, with no database and no server."""

import gc
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from inference.atomic import atomic_file, atomic_folder
from inference.export.results import Format, write_dicom_results, write_for_3d
from inference.progress import span
from inference.refusal import Refusal
from webapp.cli.terminal import progress_bar

if TYPE_CHECKING:
    from inference.export.references import References
    from inference.volumes.scan import Scan
    from inference.volumes.volume import Volume

ScanPath = Annotated[
    Path, Argument(help="A NIfTI, NRRD or MetaImage file, a DICOM file or folder, or a zip")
]
Series = Annotated[str | None, Option(help="A series' number or UID, if SCAN holds several")]
NIFTI_SUFFIXES = (".nii", ".nii.gz")


def convert(
    scan: ScanPath,
    out: Annotated[Path, Argument(help="The .nii.gz or .nii file to write")],
    series: Series = None,
) -> None:
    """Write the volume as Viscera understands it, CT in Hounsfield units."""
    from inference.volumes.formats.nifti import write_nifti
    from inference.volumes.inventory import read_scan

    if not out.name.lower().endswith(NIFTI_SUFFIXES):
        raise Refusal(f"{out.name} must end in .nii.gz or .nii.")
    if out.exists() and scan.exists() and out.samefile(scan):
        raise Refusal(f"{out.name} is the scan itself. Choose another name for the output.")
    with progress_bar() as progress:
        progress(0, "Reading the scan")
        volume = read_scan(scan, series)
        progress(0.5, "Writing")
        with atomic_file(out) as scratch:
            write_nifti(volume, scratch)
    for note in volume.notes:
        print(note, file=sys.stderr)


def segment(
    scan: ScanPath,
    out: Annotated[Path, Option("--out", "-o", help="The folder for the labels and the report")],
    model: Annotated[str, Option(help="A model file, or a bundled model's name")] = "liver",
    export: Annotated[str, Option(help=f"More formats, with commas: {', '.join(Format)}")] = "",
    series: Series = None,
) -> None:
    """Segment and measure the liver, its lesions and its vessels."""
    formats = _formats(export)
    gc.set_threshold(200_000)  # Or it would walk torch's imports again and again.
    with progress_bar() as progress:
        progress(0, "Reading the scan")
        from inference.volumes.formats.nifti import write_nifti
        from inference.volumes.inventory import inventory_at

        with inventory_at(scan) as inventory, ThreadPoolExecutor(1) as beside:
            # Decoding and importing torch take about as long, so they go side by side.
            only = beside.submit(inventory.scans[0].read) if len(inventory.scans) == 1 else None
            from inference.liver.analysis import analyse
            from inference.liver.methods import segmenter_for
            from inference.liver.series_choice import choose_scan
            from inference.models.file import load_model

            segmenter = segmenter_for(load_model(model))
            chosen, notes = choose_scan(inventory, series, segmenter)
            volume = (only.result() if only else chosen.read()).noted(*notes)
            result = analyse(volume, segmenter, span(progress, 0.3, 0.9))
            labels, report = result.labels, result.report
            progress(0.9, "Writing")
            with atomic_folder(out) as folder:
                write_nifti(labels, folder / "labels.nii.gz")
                (folder / "report.json").write_text(report.model_dump_json(indent=2), "utf-8")
                write_for_3d(formats, volume, labels, report, folder)
                if Format.DICOM_SEG in formats:
                    from pydicom.uid import generate_uid

                    from inference.export.dicom_result import Issue

                    references = _references(chosen, volume, segmenter.plan.modality, folder)
                    write_dicom_results(labels, report, references, Issue(generate_uid()), folder)
    for structure in report.volumes_ml:
        print(f"{structure.capitalize()}: {report.volume_text(structure)}")
    print("", *report.remarks(), sep="\n")


def deidentify(
    scan: Annotated[Path, Argument(help="A DICOM file, folder or zip")],
    out: Annotated[Path, Option("--out", "-o", help="The folder for the new files")],
) -> None:
    """Copy CT and MR series without anything in their headers that identifies the patient."""
    from secrets import token_hex

    from inference.export.deidentify import write_deidentified
    from inference.export.references import References
    from inference.volumes.dicom.stack import Stack
    from inference.volumes.inventory import inventory_at

    secret = token_hex()
    with inventory_at(scan) as inventory, atomic_folder(out) as folder:
        if inventory.incomplete:
            raise Refusal(inventory.incomplete[0].problem)
        for found in inventory.scans:
            if not isinstance(found, Stack):
                raise Refusal(f"{found.name} is not DICOM. `viscera convert` writes it bare.")
            references = References.of(found, token_hex())
            person = found.details.lasting_identity or references.study_uid
            write_deidentified(references, person, secret, folder)


def _formats(names: str) -> set[Format]:
    try:
        return {Format(name.strip().lower()) for name in names.split(",") if name.strip()}
    except ValueError as error:
        raise Refusal(f"Cannot export {names}. Choose from: {', '.join(Format)}.") from error


def _references(scan: "Scan", volume: "Volume", modality: str, folder: Path) -> "References":
    from inference.export.dicom_images import content_seed
    from inference.export.references import References, as_stack
    from inference.volumes.dicom.stack import Stack
    from inference.volumes.scan import Details

    stack = (
        scan if isinstance(scan, Stack) else as_stack(volume, Details(), modality, folder / "dicom")
    )
    return References.of(stack, content_seed(volume))
