"""A folder of images and videos as a dataset, described by its names and by any frames.csv."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import file_digest
from pathlib import Path, PurePosixPath
from typing import TypeVar

from inference.frames.images import Picture, is_image, opened_image, read_image
from inference.frames.naming import groups_by_name, set_by_name, split_by_name
from inference.frames.video import is_video
from inference.refusal import Refusal
from inference.sources import Source, is_system_file
from inference.splits import Split, assign_splits, digest, parse_split
from inference.tables import Row, keyed, read_table

TABLES = "frames.csv", "labels.csv"
Element = TypeVar("Element")


@dataclass(frozen=True)
class Item:
    name: str
    path: Path
    video: str | None
    """The patient or video that it is from, if that is known."""

    split: Split
    row: Row

    @property
    def group(self) -> str:
        return self.video or self.name

    @cached_property
    def fingerprints(self) -> set[str]:
        """Of its content and of its video, so that neither is scored once it is learnt from."""
        with self.path.open("rb") as file:
            own = file_digest(file, "sha256").hexdigest()[:16]
        return {own, digest(f"video {self.video}")} if self.video else {own}

    def read(self) -> Picture:
        return read_image(self.path, self.name)

    def size(self) -> tuple[int, int]:
        with opened_image(self.path, self.name) as image:
            return image.size


def files_in(folder: Path) -> dict[str, Path]:
    if not folder.is_dir():
        raise Refusal(f"{folder} is not a folder.")
    found = (
        Source(path.relative_to(folder).as_posix(), path) for path in sorted(folder.rglob("*"))
    )
    return {
        each.name: each.path for each in found if each.path.is_file() and not is_system_file(each)
    }


def open_collection(folder: Path, videos: bool = False) -> list[Item]:
    files = files_in(folder)
    names = [name for name in files if is_image(name) or (videos and is_video(name))]
    if not names:
        raise Refusal(f"{folder} holds no images{' or videos' * videos}.")
    return described(names, files)


def described(names: Sequence[str], files: dict[str, Path], group: str = "") -> list[Item]:
    """`names` as items, each in the split that its table or folder gives, or else a fair one.

    `group` is the one patient or video that they are all from, if that is known.
    """
    rows, items, given = _rows(names, files), [], {}
    for name, video in zip(names, groups_by_name(names), strict=True):
        row = rows.get(name, {})
        stated = group or row.get("group") or row.get("patient") or row.get("video") or ""
        video = " ".join(stated.split()) or video
        items.append(Item(name, files[name], video, Split.TRAIN, row))
        if split := parse_split(row["split"], name) if row.get("split") else split_by_name(name):
            given[name] = split
    by_group = {item.group: given[item.name] for item in items if item.name in given}
    # A set that is split into train and test alone gives up a little of the first.
    validated = {set_by_name(name) for name in given if given[name] == Split.VALIDATION}
    sizes = Counter(
        item.group
        for item in items
        if given.get(item.name) == Split.TRAIN and set_by_name(item.name) not in validated
    )
    by_group |= assign_splits(sizes, shares={Split.TRAIN: 0.92, Split.VALIDATION: 0.08})
    by_group |= assign_splits(Counter(item.group for item in items if item.group not in by_group))
    return [
        replace(
            item, split=Split.TEST if given.get(item.name) == Split.TEST else by_group[item.group]
        )
        for item in items
    ]


def learnt_from(items: Sequence[Item]) -> list[str]:
    """Validation items count: they chose the checkpoint."""
    return sorted(
        {each for item in items if item.split != Split.TEST for each in item.fingerprints}
    )


def unseen(items: Sequence[Item], trained_on: Collection[str]) -> list[Item]:
    """Those from patients and videos of which a model has seen nothing."""
    known = set(trained_on)
    seen = {item.group for item in items if item.fingerprints & known}
    return [item for item in items if item.group not in seen]


def spread(elements: Sequence[Element], most: int | None) -> list[Element]:
    """At most `most`, evenly spaced."""
    count = min(most or len(elements), len(elements))
    return [elements[index * len(elements) // count] for index in range(count)]


def match_rows(rows: Sequence[Row], names: Sequence[str], table: str) -> dict[str, Row]:
    """Each name's row. A row may give any ending of the path that fits only one file."""
    by_base: dict[str, list[str]] = {}
    for name in names:
        by_base.setdefault(PurePosixPath(name).name.casefold(), []).append(name)
    matched: dict[str, Row] = {}
    for file, row in keyed(rows, "file", table).items():
        path = PurePosixPath(file.replace("\\", "/"))
        alike, wanted = by_base.get(path.name.casefold(), []), f"/{path}".casefold()
        fitting = [name for name in alike if f"/{name}".casefold() == wanted] or [
            name
            for name in alike
            if f"/{name}".casefold().endswith(wanted) or wanted.endswith(f"/{name}".casefold())
        ]
        if len(set(fitting)) > 1:
            raise Refusal(f"{table} names {file}, which fits several files. Give its folder too.")
        matched |= dict.fromkeys(fitting, row)
    return matched


def _rows(names: Sequence[str], files: dict[str, Path]) -> dict[str, Row]:
    rows: dict[str, Row] = {}
    for table, path in files.items():
        if (base := PurePosixPath(table).name).casefold() in TABLES:
            folder = table.removesuffix(base)
            below = [name.removeprefix(folder) for name in names if name.startswith(folder)]
            found = match_rows(read_table(path, ["file"], table), below, table)
            if below and not found:
                raise Refusal(f'The "file" column of {table} names none of the files beside it.')
            rows |= {folder + name: row for name, row in found.items()}
    return rows
