"""Stills and pairs."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

from inference.cleansing.tags import is_kept, parse_tags
from inference.frames import collection
from inference.frames.borders import WHOLE, Crop, cropped, suggested_crop
from inference.frames.images import Picture, decoded, encoded, is_marked_synthetic, opened_image
from inference.frames.naming import split_by_name
from inference.progress import Progress
from inference.refusal import Refusal
from inference.splits import digest
from inference.tables import Row
from webapp.core.batches import batches
from webapp.datasets.drafts import Draft, Incoming, top_folder
from webapp.datasets.models import Entry, joined

HARMLESS = {
    "jfif",
    "jfif_version",
    "jfif_unit",
    "jfif_density",
    "dpi",
    "progressive",
    "progression",
    "gamma",
    "srgb",
}
"""A file with any other metadata is encoded afresh, since it may name the patient."""

SUFFIXES = {"JPEG": ".jpg", "PNG": ".png"}
Element = TypeVar("Element")
Result = TypeVar("Result")


def in_parallel(read: Callable[[Element], Result], elements: Iterable[Element]) -> Iterator[Result]:
    with ThreadPoolExecutor(4) as pool:
        for batch in batches(elements, 32):
            yield from pool.map(read, batch)


def stored_form(
    source: Path | bytes, name: str, crop: Crop = WHOLE
) -> tuple[Picture, tuple[bytes, str], bool]:
    """The picture, the bytes to store with their suffix, and whether it is marked as synthetic."""
    with opened_image(source, name) as image:
        picture, synthetic = cropped(decoded(image, name), crop), is_marked_synthetic(image)
        suffix = SUFFIXES.get(image.format or "", ".png")
        segments = {marker for marker, _ in getattr(image, "applist", [])} - {"APP0"}
        plain = (
            image.format in SUFFIXES
            and image.mode == "RGB"
            and not segments
            and set(image.info) <= HARMLESS
        )
    if plain and crop == WHOLE:
        return (
            picture,
            (source if isinstance(source, bytes) else source.read_bytes(), suffix),
            synthetic,
        )
    return picture, (encoded(picture, suffix, synthetic), suffix), synthetic


def tagged(row: Row, name: str) -> dict[str, Any]:
    """An entry's fields from a table's row."""
    fields: dict[str, Any] = {"removed": not is_kept(row, name)} if row.get("keep") else {}
    if "tags" in row and row.get("tagged_by") != "nobody":
        by = Entry.By.MODEL if row.get("tagged_by") == "model" else Entry.By.TABLE
        labelled = joined(parse_tags(row["labelled"])) if row.get("labelled") else ""
        fields |= {"tags": joined(parse_tags(row["tags"])), "labelled": labelled, "tagged_by": by}
    return fields


def entry_of(item: collection.Item) -> dict[str, Any]:
    given = item.row.get("split") or split_by_name(item.name)
    return tagged(item.row, item.name) | ({"split": item.split} if given else {})


def add_pictures(
    draft: Draft,
    items: Sequence[collection.Item],
    companions: dict[str, dict[str, Path]],
    origin: str,
    auto_crop: bool,
    progress: Progress,
) -> None:
    """A source for each folder. `companions` has a pair's other pictures, by role."""
    folders, done = defaultdict(list), count(1)
    for item in items:
        folders["Pairs" if companions else top_folder(item.name)].append(item)

    def read(crop: Crop, item: collection.Item) -> Incoming | None:
        try:
            return _read(item, companions.get(item.name, {}), crop)
        except Refusal as refusal:
            draft.leave_out(item.name, str(refusal))
            return None

    def readable(own: list[collection.Item], crop: Crop) -> Iterator[Incoming]:
        for incoming in in_parallel(partial(read, crop), own):
            progress(next(done) / len(items), "Reading the images")
            if incoming:
                yield incoming

    for folder, own in folders.items():
        suggestion, synthetic = _glance(own)
        draft.add_source(
            readable(own, suggestion if auto_crop else WHOLE),
            name=folder,
            origin=origin,
            synthetic=synthetic,
            suggested_crop=None if auto_crop else suggestion,
        )


def _glance(items: Sequence[collection.Item]) -> tuple[Crop, bool]:
    pictures, synthetic = [], False
    for item in collection.spread(items, 12):
        with suppress(Refusal), opened_image(item.path, item.name) as image:
            pictures.append(decoded(image, item.name))
            synthetic |= is_marked_synthetic(image)
    return suggested_crop(pictures) if pictures else WHOLE, synthetic


def _read(item: collection.Item, companions: dict[str, Path], crop: Crop) -> Incoming:
    picture, content, _ = stored_form(item.path, item.name, crop)
    contents: dict[str, tuple[bytes | Path, str]] = {"picture": content}
    for role, path in companions.items():
        other, contents[role], _ = stored_form(path, f"The {role} of {item.name}", crop)
        if other.shape != picture.shape:
            raise Refusal(f"{item.name} and its {role} differ in size.")
    carried = "run", "grade", "set", *(["boxes"] if crop == WHOLE else [])
    facts = {key: item.row[key] for key in carried if item.row.get(key)}
    incoming = Incoming.of(
        picture,
        contents,
        name=item.name,
        group=item.video or "",
        digest=digest(content[0]),
        facts=facts,
    )
    incoming.entry = entry_of(item)
    return incoming
