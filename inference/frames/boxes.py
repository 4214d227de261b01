"""Boxes around instruments, from tool-boxes.csv or from a `boxes` cell of frames.csv."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from inference.frames.collection import Item, match_rows
from inference.refusal import Refusal
from inference.tables import read_table

TABLE, CORNERS = "tool-boxes.csv", ("xmin", "ymin", "xmax", "ymax")


def with_boxes(items: Sequence[Item], files: dict[str, Path]) -> list[Item]:
    """With the table's boxes in their rows, as "xmin ymin xmax ymax;…" in pixels."""
    boxes = defaultdict(list)
    for name, path in files.items():
        for row in read_table(path, ["file", *CORNERS], name) if is_box_table(name) else ():
            boxes[row["file"]].append(" ".join(row[corner] for corner in CORNERS))
    rows = [{"file": file, "boxes": ";".join(own)} for file, own in boxes.items()]
    found = match_rows(rows, [item.name for item in items], TABLE)
    return [replace(item, row=found.get(item.name, {}) | item.row) for item in items]


def is_box_table(name: str) -> bool:
    return PurePosixPath(name).name.casefold() == TABLE


def boxes_of(item: Item) -> list[list[float]]:
    try:
        boxes = [list(map(float, box.split())) for box in item.row["boxes"].split(";")]
    except ValueError as error:
        raise Refusal(f"A box of {item.name} has a corner that is no plain number.") from error
    if any(len(box) != len(CORNERS) for box in boxes):
        raise Refusal(f"A box of {item.name} lacks one of {', '.join(CORNERS)}.")
    return boxes
