"""Videos, sampled into frames or kept as clips."""

from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any
from uuid import uuid4

from inference.frames import collection
from inference.frames.borders import WHOLE, Crop, Cropping, cropped, suggested_crop
from inference.frames.filtering import filter_video
from inference.frames.images import SYNTHETIC, encoded
from inference.frames.sampling import glimpses, sampled
from inference.frames.video import opened_video
from inference.progress import Progress
from inference.splits import digest
from webapp.core.storage import sha256_of
from webapp.datasets.drafts import Draft, Incoming
from webapp.datasets.intake.pictures import entry_of, in_parallel
from webapp.datasets.models import Dataset


def add_video(
    draft: Draft, item: collection.Item, origin: str, recipe: dict[str, Any], progress: Progress
) -> None:
    with opened_video(item.path, item.name) as video:
        suggestion = suggested_crop(glimpses(video))
        synthetic = video.container.metadata.get("comment") == SYNTHETIC
    crop = suggestion if recipe.get("crop") else WHOLE
    if draft.dataset.kind == Dataset.Kind.CLIPS:
        clip = as_clip(item.path, item.name, crop, synthetic, draft.work.scratch, progress)
        clip.item.group, clip.entry = item.group, entry_of(item)
        incoming = iter([clip])
    else:
        interval_s, length = recipe.get("interval_s", 1), 3 if recipe.get("triplets") else 1
        origin += f", {'a triplet' if length > 1 else 'a frame'} every {interval_s:g} s"
        incoming = _frames(item, interval_s, length, crop, synthetic, progress)
    draft.add_source(
        incoming,
        name=item.name,
        origin=origin,
        is_video=True,
        synthetic=synthetic,
        suggested_crop=None if recipe.get("crop") else suggestion,
    )


def as_clip(
    path: Path, name: str, crop: Crop, synthetic: bool, scratch: Path, progress: Progress
) -> Incoming:
    """As an MP4 that browsers play, without sound or metadata, which may name the patient."""
    out = scratch / f"{uuid4().hex}.mp4"
    filter_video(path, out, Cropping(crop, synthetic), progress, name, sound=False)
    with opened_video(out) as video:
        pictures, own = glimpses(video, 3), sha256_of(out)[:16]
        facts = {"seconds": round(video.duration_s, 2)}
    return Incoming.of(
        pictures[len(pictures) // 2], {"clip": (out, ".mp4")}, name=name, digest=own, facts=facts
    )


def _frames(
    item: collection.Item,
    interval_s: float,
    length: int,
    crop: Crop,
    synthetic: bool,
    progress: Progress,
) -> Iterator[Incoming]:
    stem, entry = PurePosixPath(item.name).with_suffix(""), entry_of(item)
    with opened_video(item.path, item.name) as video:

        def pictures() -> Iterator[tuple[Any, ...]]:
            for number, run in enumerate(sampled(video, interval_s, length)):
                progress(video.share_before(run[0]), "Sampling the video")
                yield from ((number, float(frame.time_s), video.still(frame)) for frame in run)

        def read(frame: tuple[Any, ...]) -> Incoming:
            number, time_s, picture = frame
            content = encoded(picture := cropped(picture, crop), ".jpg", synthetic)
            incoming = Incoming.of(
                picture,
                {"picture": (content, ".jpg")},
                name=f"{stem}_{round(1000 * time_s):08}.jpg",
                group=item.group,
                # With its time, or a triplet in which nothing moves would lose frames.
                digest=digest(content + str(time_s).encode()),
                time_s=time_s,
                facts={"run": f"{stem} {number}"} if length > 1 else {},
            )
            incoming.entry = dict(entry)
            return incoming

        yield from in_parallel(read, pictures())
