"""Commands that draw a scan."""

import re
from pathlib import Path
from typing import Annotated

from typer import Option

from inference.atomic import atomic_file, atomic_folder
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

    width, height = _parse_size(size)
    if out.suffix.lower() != ".png":
        raise Refusal(f"{out.name} must end in .png.")
    with progress_bar() as progress:
        progress(0, "Reading the scan")
        volume, label_map = read_scan(scan, series), read_labels(labels) if labels else None
        progress(0.4, "Rendering")
        picture = render_still(volume, label_map, preset, (width, height), turn, rise, stereo)
    with atomic_file(out) as scratch:
        Image.fromarray(picture).save(scratch)


def flythrough(
    scan: ScanPath,
    out: Annotated[Path, Option("--out", "-o", help="A video file, or a folder for frames")],
    size: Annotated[str, Option(help="As WIDTHxHEIGHT")] = "256x256",
    step: Annotated[float, Option(min=0.05, help="Millimetres between frames")] = 1,
    views: Annotated[
        int | None, Option(min=1, max=100_000, help="So many scattered views, for a dataset")
    ] = None,
    at: Annotated[str | None, Option(help="X,Y,Z in RAS mm, inside another hollow organ")] = None,
    model: Annotated[str | None, Option(help="A translator, such as colonoscopy")] = None,
    series: Series = None,
) -> None:
    """Fly along the colon of a CT colonography, from the rectum."""
    from fractions import Fraction

    from inference.colonography.flythrough import RATE, fly_through
    from inference.frames.images import is_image, write_image
    from inference.frames.recording import recording
    from inference.frames.video import is_video
    from inference.volumes.inventory import read_scan

    if is_image(out.name):
        raise Refusal(f"{out.name} names an image. A flight is a video or a folder of frames.")
    if at and not re.fullmatch(r"(\s*-?\d+(\.\d*)?\s*(,|$)){3}", at):
        raise Refusal("The point must be three numbers with commas, such as --at=-60,40,120.")
    point = [float(each) for each in at.split(",")[:3]] if at else None
    sides, translator = _parse_size(size), None
    if model:
        from inference.models.file import load_model
        from inference.translation.translator import Translator

        translator = Translator(load_model(model))
    with progress_bar() as progress:
        progress(0, "Reading the scan")
        pictures = fly_through(read_scan(scan, series), sides, progress, step, views, point)
        if translator:
            pictures = map(translator.still if views else translator.following, pictures)
        if is_video(out.name):
            with atomic_file(out) as scratch, recording(scratch, Fraction(RATE), True) as video:
                for number, picture in enumerate(pictures):
                    video.add(picture, Fraction(number, RATE), Fraction(1, RATE))
        else:
            with atomic_folder(out) as scratch:
                for number, picture in enumerate(pictures):
                    write_image(picture, scratch / f"{number:06}.png", synthetic=True)


def _parse_size(size: str) -> tuple[int, int]:
    sides = re.fullmatch(r"(\d+)\s*[xX×]\s*(\d+)", size.strip())
    width, height = map(int, sides.groups()) if sides else (0, 0)
    if not 1 <= min(width, height) <= max(width, height) <= LARGEST_SIDE:
        raise Refusal(f"The size must be like 800x600, with sides of 1 to {LARGEST_SIDE}.")
    return width, height
