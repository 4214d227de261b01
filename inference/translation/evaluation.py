"""Score a translator on source frames, and against real frames, that it has never seen."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice, pairwise
from pathlib import Path
from statistics import fmean

import numpy as np
import torch

from inference.frames.collection import Item, spread, unseen
from inference.frames.images import Picture, with_short_side
from inference.frames.sheets import sheet
from inference.frames.video import is_video, opened_video
from inference.models.file import Model
from inference.progress import Progress
from inference.splits import digest
from inference.training.evaluation import MOST_PICTURES, CaseResult, Evaluation, figure
from inference.translation import faithfulness
from inference.translation.domain import open_side, runs_of
from inference.translation.realism import Realism, fid, foreign_share, kid
from inference.translation.translator import Translator

MOST_FRAMES, CLIP_FRAMES, SIDE = 500, 24, 256
DIGITS = {"KID": 3, "KID, untranslated": 3, "FID": 0, "FID, untranslated": 0, "Foreign colours": 2}
DIGITS |= {"Edges kept": 3, "Thin structures kept": 3, "Depth kept": 3}
DIGITS |= {"Flicker": 2, "Flicker, untranslated": 2, "Flicker, unsteadied": 2}
KEPT = {
    "Edges kept": faithfulness.edges_kept,
    "Thin structures kept": faithfulness.thin_kept,
    "Depth kept": faithfulness.depth_kept,
}


def evaluate(model: Model, data: Path, progress: Progress, most: int | None) -> Evaluation | None:
    translator, most = Translator(model), most or MOST_FRAMES
    source, target = (
        unseen(open_side(data, side), model.card.trained_on) for side in ("source", "target")
    )
    progress(0, "Translating")
    given, real = (
        list(some_frames(source, most)),
        [picture for _, picture in some_frames(target, most)],
    )
    if min(len(given), len(real)) < 2:
        return None
    sources = [picture for _, picture in given]
    results, cases = [translator.still(picture) for picture in sources], []
    for at, ((name, picture), result) in enumerate(zip(given, results, strict=True)):
        kept = {key: measure(picture, result) for key, measure in KEPT.items()}
        shown = sheet([[picture, result]]) if at % -(-len(given) // MOST_PICTURES) == 0 else None
        cases.append(CaseResult(name, {k: v for k, v in kept.items() if v is not None}, shown))

    progress(0.3, "Comparing with real frames")
    made, before, true = (_features(_Pictures(each)) for each in (results, sources, real))
    scores = {"KID": kid(made, true), "KID, untranslated": kid(before, true)}
    scores |= {"FID": fid(made, true), "FID, untranslated": fid(before, true)}
    scores["Foreign colours"] = foreign_share(results, real)
    for key in KEPT:
        if values := [case.scores[key] for case in cases if key in case.scores]:
            scores[key] = fmean(values)
    progress(0.8, "Measuring flicker")
    scores |= _flicker(translator, spread([item for item in source if is_video(item.name)], 8))

    counts = {"source frames": len(given), "real frames": len(real)}
    table = [["{source frames} frames against {real frames} real ones".format_map(counts), ""]]
    table += [[key, figure(value, DIGITS[key])] for key, value in scores.items()]
    drawn = np.random.default_rng(0).permutation(len(results))[:24]
    rows = [[results[at] for at in row] for row in np.array_split(drawn, 4) if len(row)]
    pictures = {
        "random": sheet(rows),
        "compared": sheet([spread(each, 6) for each in (sources, results, real)]),
    }
    headline: dict[str, float] = {
        key: scores[key] for key in ("KID", "Edges kept", "Flicker") if key in scores
    }
    return Evaluation(
        counts | {k: round(v, 4) for k, v in scores.items()}, headline, [table], cases, pictures
    )


class _Pictures(tuple[Picture, ...]):
    """Equal if their pixels are, so that an experiment's variants share their features."""

    def __hash__(self) -> int:
        return int(digest(b"".join(each.tobytes() for each in self)), 16)

    def __eq__(self, other: object) -> bool:
        return hash(self) == hash(other)


@lru_cache(maxsize=3)
def _features(pictures: _Pictures) -> torch.Tensor:
    return Realism().features(pictures)


def some_frames(items: Sequence[Item], most: int) -> Iterator[tuple[str, Picture]]:
    """Stills if there are enough of them, and else frames from all through the videos too."""
    stills = spread([item for item in items if not is_video(item.name)], most)
    yield from ((item.name, run[0]) for item, run in runs_of(stills, SIDE, 0, 1))
    videos = (
        spread([item for item in items if is_video(item.name)], most) if len(stills) < most else []
    )
    for item in videos:
        with opened_video(item.path, item.name) as video:
            interval_s = video.duration_s * len(videos) / (most - len(stills))
        for at, (_, run) in enumerate(runs_of([item], SIDE, interval_s, 1)):
            yield f"{item.name}, sample {at + 1}", run[0]


def _flicker(translator: Translator, videos: Sequence[Item]) -> dict[str, float]:
    errors: dict[str, list[float]] = {}
    for item in videos:
        with opened_video(item.path, item.name) as video:
            first = int(min(video.duration_s / 3, 60) * video.rate)
            frames = islice(video.frames(), first, first + CLIP_FRAMES)
            sources = [with_short_side(video.still(frame), SIDE) for frame in frames]
        steps = list(zip(sources, [None, *sources], strict=False))
        clips = {
            "Flicker": [translator.apply(*step) for step in steps],
            "Flicker, untranslated": sources,
        }
        if translator.steadied:
            clips["Flicker, unsteadied"] = [translator.apply(*step, steady=False) for step in steps]
        for key, clip in clips.items():
            errors.setdefault(key, []).extend(
                map(faithfulness.flicker, pairwise(sources), pairwise(clip))
            )
    return {key: fmean(values) for key, values in errors.items() if values}
