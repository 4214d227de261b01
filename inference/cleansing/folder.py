"""Suggestions for every frame of a folder or a video, as rows of a table."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from inference.cleansing.tagger import BATCH, Tagger
from inference.cleansing.verdicts import suggested_tags
from inference.frames.filtering import pictures_at
from inference.frames.measures import first_alike, likeness_code, sharpness
from inference.progress import Progress
from inference.refusal import Refusal


def cleanse(
    frames: Path, tagger: Tagger, reasons: Sequence[str], progress: Progress
) -> list[dict[str, Any]]:
    """Only `reasons` remove a frame, or any tag if there are none."""
    if unknown := set(reasons) - set(tagger.tags):
        raise Refusal(f"The model has no tag {min(unknown)}. It has: {', '.join(tagger.tags)}.")
    rows, codes, pictures = [], [], pictures_at(frames, progress)
    while batch := list(islice(pictures, BATCH)):
        chances, _ = tagger([picture for _, picture in batch])
        for (name, picture), own in zip(batch, chances.tolist(), strict=True):
            by_tag = dict(zip(tagger.tags, (round(chance, 4) for chance in own), strict=True))
            by_tag = {tag: by_tag[tag] for tag in reasons or tagger.tags}
            keep = not suggested_tags(by_tag)
            rows.append(
                {"file": name, "keep": keep, **by_tag, "sharpness": round(sharpness(picture), 1)}
            )
            codes.append(likeness_code(picture))
    for row, first in zip(rows, first_alike(codes), strict=True):
        row["duplicate_of"] = "" if rows[first] is row else rows[first]["file"]
    return rows
