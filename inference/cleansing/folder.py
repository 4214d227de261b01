"""Suggestions for every frame of a folder or a video, as rows of a table."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

from inference.cleansing.tagger import BATCH, Tagger
from inference.cleansing.verdicts import suggested_tags
from inference.frames.images import Picture
from inference.frames.measures import first_alike, likeness_code, sharpness
from inference.refusal import Refusal


def cleanse(
    frames: Iterable[tuple[str, Picture]], tagger: Tagger, reasons: Sequence[str], measures: bool
) -> list[dict[str, Any]]:
    """Only `reasons` remove a frame, or any tag if there are none."""
    if unknown := set(reasons) - set(tagger.tags):
        raise Refusal(f"The model has no tag {min(unknown)}. It has: {', '.join(tagger.tags)}.")
    rows, codes, remaining = list[dict[str, Any]](), [], iter(frames)
    while batch := list(islice(remaining, BATCH)):
        chances, _ = tagger([picture for _, picture in batch])
        for (name, picture), own in zip(batch, chances.tolist(), strict=True):
            by_tag = {tag: round(own[tagger.tags.index(tag)], 4) for tag in reasons or tagger.tags}
            rows.append({"file": name, "keep": not suggested_tags(by_tag), **by_tag})
            if measures:
                rows[-1]["sharpness"] = round(sharpness(picture), 1)
                codes.append(likeness_code(picture))
    for at, first in enumerate(first_alike(codes)):
        rows[at]["duplicate_of"] = "" if first == at else rows[first]["file"]
    return rows
