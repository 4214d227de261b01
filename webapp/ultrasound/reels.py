"""Frames as the player wants them: JPEG after JPEG in one file, of which it asks for ranges."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Literal

import numpy as np
from django.core.files.storage import default_storage
from isal import igzip
from pydantic import BaseModel, Field

from inference.frames.images import Picture, encoded, read_image
from inference.ultrasound import clip as clips
from inference.ultrasound.drawing import PlacedFrame
from webapp.core.storage import local_file
from webapp.jobs.work import Work
from webapp.ultrasound.models import Clip

Rendition = Literal["original", "cleaned"]


class Timeline(BaseModel):
    times_s: list[float]
    original: list[int] = Field(description="Where each frame starts in that reel, and the end")
    cleaned: list[int]
    poses: list[list[list[float]] | None] = Field(
        description="Of a sweep: from each frame's pixels to the tracker's millimetres"
    )


class Drawing(BaseModel):
    frames: list[PlacedFrame]
    slices: list[int] = Field(description="Where each one's CT slice starts, and the end")


@dataclass
class Reel:
    """One that is being written."""

    path: Path
    starts: list[int] = field(default_factory=lambda: [0])

    def add(self, picture: Picture) -> None:
        with self.path.open("ab") as file:
            self.starts.append(self.starts[-1] + file.write(encoded(picture, ".jpg")))


def pictures_on(path: Path, starts: Sequence[int]) -> Iterator[Picture]:
    with path.open("rb") as file:
        for start, end in pairwise(starts):
            yield read_image(file.read(end - start))


def store_json(content: BaseModel, work: Work) -> str:
    return work.store(bytes(igzip.compress(content.model_dump_json().encode())))


def timeline_of(row: Clip) -> Timeline:
    with default_storage.open(str(row.timeline)) as file:
        return Timeline.model_validate_json(igzip.decompress(file.read()))


def clip_of(row: Clip, rendition: Rendition, scratch: Path) -> clips.Clip:
    timeline, path = timeline_of(row), local_file([str(getattr(row, rendition))], scratch)
    starts: list[int] = getattr(timeline, rendition)
    return clips.Clip(
        row.name,
        (row.width, row.height),
        lambda: zip(timeline.times_s, pictures_on(path, starts), strict=True),
        row.frame_count,
        [clips.Region(**region) for region in row.regions],
        [None if pose is None else np.array(pose) for pose in timeline.poses],
    )
