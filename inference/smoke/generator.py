"""Paired smoky and clear frames, by LSD3K's recipe (section 3)."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from inference.frames.collection import Item, described, open_collection
from inference.frames.filtering import images_at
from inference.frames.images import Picture, with_short_side, write_image
from inference.frames.sampling import sampled
from inference.frames.video import is_video, opened_video
from inference.progress import Progress
from inference.refusal import Refusal
from inference.smoke import layers
from inference.smoke.blending import added, scattered
from inference.smoke.settings import Recipe
from inference.sources import Source
from inference.splits import Split, assign_splits
from inference.tables import as_truth, write_table
from inference.training.shelf import Shelf

SHARES = {Split.TRAIN: 2800 / 3000, Split.TEST: 200 / 3000}
ROLES = "smoky", "clear", "mask"


@dataclass(frozen=True)
class Background:
    item: Item
    load: Callable[[], Sequence[Picture]]
    """A still, or consecutive frames of a video."""


def generate(
    frames: Path, out: Path, recipe: Recipe, smoke: Path | None, progress: Progress
) -> Counter[Split]:
    """Write {train,test}/{smoky,clear,mask} and frames.csv. No video is in both splits."""
    items, files = _clean_items(frames), images_at(smoke) if smoke else None
    by_group = assign_splits(Counter(item.group for item in items), shares=SHARES)
    tests = max(round(recipe.count * SHARES[Split.TEST]), recipe.count > 1)
    tests *= Split.TEST in by_group.values()
    counts = Counter({Split.TRAIN: recipe.count - tests, Split.TEST: tests})
    rows: list[dict[str, object]] = []
    shelf, writing = Shelf(out), list[Future[None]]()
    with ThreadPoolExecutor(2) as writers:
        for number, (split, count) in enumerate(counts.items()):
            random = np.random.default_rng([recipe.seed, number])
            own = [item for item in items if by_group[item.group] == split]
            for item, grade, pictures in islice(
                _pairs(own, count, recipe, files, shelf, random), count
            ):
                progress(len(rows) / recipe.count, "Making smoke")
                stem = re.sub(r"\W+", "_", item.group)[-80:]
                name = f"{stem}_{len(rows):06}.png"
                row = {"file": f"{split}/smoky/{name}", "group": item.group, "grade": grade}
                rows.append(row | {"source": item.name})
                while len(writing) > 6:
                    writing.pop(0).result()
                for role, picture in zip(ROLES, pictures, strict=True):
                    path = out / split / role / name
                    writing.append(writers.submit(write_image, picture, path, role != "clear"))
        for each in writing:
            each.result()
    write_table(rows, out / "frames.csv")
    return counts


def _clean_items(frames: Path) -> list[Item]:
    """Without those that a cleansing table beside them rejects."""
    if frames.is_file():
        return described([frames.name], {frames.name: frames})
    items = open_collection(frames, videos=True)
    kept = [i for i in items if as_truth(i.row.get("keep") or "true", f"keep for {i.name}")]
    if not kept:
        raise Refusal(f"The table in {frames} keeps none of its frames.")
    return kept


def _pairs(
    items: Sequence[Item],
    count: int,
    recipe: Recipe,
    files: Sequence[Source] | None,
    shelf: Shelf,
    random: np.random.Generator,
) -> Iterator[tuple[Item, int, tuple[Picture, Picture, Picture]]]:
    length, side = recipe.clip_frames, recipe.side
    clips = -(-count // length)
    backgrounds = [
        each
        for item in items
        for each in _backgrounds(item, -(-clips // len(items)), recipe, shelf)
    ]
    # Every background, and every grade, is used as often as any other.
    order = np.resize(random.permutation(len(backgrounds)), clips)
    all_grades = random.permutation(np.arange(recipe.lowest_grade, layers.TOP_GRADE + 1))
    grades = random.permutation(np.resize(all_grades, clips)).tolist()
    source = partial(layers.supplied, files) if files else layers.simulated
    smoke, blend = source(grades, length, side, random), scattered if recipe.scattering else added
    for index, grade in zip(order, grades, strict=True):
        run = [with_short_side(picture, side) for picture in backgrounds[index].load()]
        top, left = (random.integers(extent - side + 1) for extent in run[0].shape[:2])
        for at in range(length):
            clear = np.ascontiguousarray(run[at % len(run)][top : top + side, left : left + side])
            smoky, mask = blend(clear, next(smoke))
            yield backgrounds[index].item, grade, (smoky, clear, mask)


def _backgrounds(item: Item, wanted: int, recipe: Recipe, shelf: Shelf) -> list[Background]:
    if not is_video(item.name):
        item.size()  # A file that is no image is refused before any work is done.
        return [Background(item, lambda: [item.read()])]
    found = []
    with opened_video(item.path, item.name) as video:
        for run in sampled(video, video.duration_s / wanted, recipe.clip_frames):
            kept = [shelf.keep(with_short_side(video.still(frame), recipe.side)) for frame in run]
            found.append(Background(item, kept.copy))
    if not found:
        raise Refusal(f"{item.name} is shorter than a clip of {recipe.clip_frames} frames.")
    return found
