"""Commands that work on images and video, with no database and no server."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from inference.atomic import atomic_file, atomic_folder
from inference.refusal import Refusal
from webapp.cli.terminal import progress_bar

Frames = Annotated[Path, Argument(help="An image, a folder of images, or a video")]
Out = Annotated[Path, Option("--out", "-o", help="Of the same kind as FRAMES")]
ModelName = Annotated[str, Option(help="A model file, or a bundled model's name")]


def cleanse(
    frames: Frames,
    out: Annotated[Path, Option("--out", "-o", help="The CSV file to write")],
    model: ModelName = "cleansing",
    tags: Annotated[str, Option(help="Only these reasons, with commas, such as blur,smoke")] = "",
    measures: Annotated[
        bool, Option("--measures", help="Add columns for sharpness and near duplicates")
    ] = False,
) -> None:
    """Suggest which frames to keep, with the chance of each reason to remove one."""
    from inference.cleansing.folder import cleanse as suggest
    from inference.cleansing.tagger import Tagger
    from inference.cleansing.tags import parse_tags
    from inference.frames.filtering import pictures_at
    from inference.models.file import load_model
    from inference.tables import write_table

    if out.suffix.lower() != ".csv":
        raise Refusal(f"{out.name} must end in .csv.")
    unreadable: list[Refusal] = []
    with progress_bar() as progress:
        pictures = pictures_at(frames, progress, unreadable)
        rows = suggest(pictures, Tagger(load_model(model)), parse_tags(tags), measures)
    for refusal in unreadable:
        print(f"Left out: {refusal}", file=sys.stderr)
    with atomic_file(out) as scratch:
        write_table(rows, scratch)
    print(f"The model would keep {sum(row['keep'] for row in rows):,} of {len(rows):,} frames.")


def smoke(
    frames: Annotated[Path, Argument(help="Smoke-free images or video")],
    out: Annotated[Path, Option("--out", "-o", help="A new or empty folder")],
    count: Annotated[int, Option(help="Pairs in all")] = 3000,
    seed: Annotated[int, Option(help="The same seed gives the same files")] = 0,
    side: Annotated[int, Option(help="Of each square picture")] = 480,
    lowest_grade: Annotated[int, Option(help="Of density, up to 6; 0 is smoke-free")] = 1,
    scattering: Annotated[
        bool, Option("--scattering", help="Smoke also dims what lies behind it")
    ] = False,
    clip_frames: Annotated[int, Option(help="Consecutive pairs under one moving plume")] = 1,
    layers: Annotated[Path | None, Option(help="Smoke rendered elsewhere, as in Blender")] = None,
) -> None:
    """Make pairs of smoky and clear frames. The defaults give LSD3K's shape."""
    from inference.smoke.generator import generate
    from inference.smoke.settings import Recipe

    recipe = Recipe.parse(
        {"count": count, "seed": seed, "side": side, "lowest_grade": lowest_grade}
        | {"scattering": scattering, "clip_frames": clip_frames}
    )
    if any((out / split).exists() for split in ("train", "test")):
        raise Refusal(
            f"{out} already holds pairs, which would be mixed with these. Choose another."
        )
    with progress_bar() as progress, atomic_folder(out) as scratch:
        train, test = generate(frames, scratch, recipe, layers, progress).values()
    print(f"Wrote {train:,} pairs to train on and {test:,} to test on.")
    if not test:
        print("No video may be in both, so a test split needs frames from a second one.")


def desmoke(frames: Frames, out: Out, model: ModelName = "desmoking") -> None:
    """Clear surgical smoke. A clear frame is left as it is."""
    from inference.frames.filtering import filter_frames
    from inference.models.file import load_model
    from inference.smoke.desmoker import Desmoker

    with progress_bar() as progress:
        filter_frames(frames, out, Desmoker(load_model(model)), progress)


def translate(
    frames: Frames,
    out: Out,
    model: Annotated[str, Option(help="colonoscopy, surgery, or a model file")],
) -> None:
    """Make virtual endoscopy or a phantom look real. The result is marked as synthetic."""
    from inference.frames.filtering import filter_frames
    from inference.models.file import load_model
    from inference.translation.translator import Translator

    with progress_bar() as progress:
        filter_frames(frames, out, Translator(load_model(model)), progress)
