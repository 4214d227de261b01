"""Commands that draw a scan."""

import re
from pathlib import Path
from typing import Annotated

from typer import Option

from inference.atomic import atomic_file
from inference.refusal import Refusal
from webapp.cli.scans import ScanPath, Series
from webapp.cli.terminal import progress_bar

LARGEST_SIDE = 4096


def render(
    scan: ScanPath,
    out: Annotated[Path, Option("--out", "-o", help="The PNG file to write")],
    labels: Annotated[Path | None, Option(help="A NIfTI label map to draw in the scan")] = None,
    preset: Annotated[
        str | None,
        Option(help="CT: bone, vessels, soft-tissue, skin, mip. MR: mr, mr-bright, mr-mip"),
    ] = None,
    size: Annotated[str, Option(help="Of one picture, as WIDTHxHEIGHT")] = "768x768",
    stereo: Annotated[
        bool, Option("--stereo", help="The left eye's picture, then the right's")
    ] = False,
    turn: Annotated[float, Option(help="Degrees from the front towards the patient's left")] = 0,
    rise: Annotated[float, Option(help="Degrees towards the head")] = 0,
    series: Series = None,
) -> None:
    """Draw a volume rendering, from the front unless told otherwise."""
    from PIL import Image

    from inference.rendering.still import render_still
    from inference.volumes.formats.nifti import read_labels
    from inference.volumes.inventory import read_scan

    sides = re.fullmatch(r"(\d+)\s*[xX×]\s*(\d+)", size.strip())
    width, height = map(int, sides.groups()) if sides else (0, 0)
    if not 1 <= min(width, height) <= max(width, height) <= LARGEST_SIDE:
        raise Refusal(f"The size must be like 800x600, with sides of 1 to {LARGEST_SIDE}.")
    if out.suffix.lower() != ".png":
        raise Refusal(f"{out.name} must end in .png.")
    with progress_bar() as progress:
        progress(0, "Reading the scan")
        volume, label_map = read_scan(scan, series), read_labels(labels) if labels else None
        progress(0.4, "Rendering")
        picture = render_still(volume, label_map, preset, (width, height), turn, rise, stereo)
    with atomic_file(out) as scratch:
        Image.fromarray(picture).save(scratch)
