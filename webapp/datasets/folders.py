"""A version as a folder, in the layout that exports have and that training reads."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.db.models import QuerySet

from inference.progress import Progress
from inference.sources import safe_path
from inference.tables import write_table
from webapp.datasets.models import Dataset, Entry, Version, parted
from webapp.datasets.packs import Part

PAIR_FOLDERS = {"picture": "smoky", "reference": "clear", "mask": "mask"}


def write_folder(
    version: Version, folder: Path, progress: Progress, split: str = "", with_removed: bool = False
) -> None:
    entries = version.entries.filter(**{"split": split} if split else {})
    entries = entries if with_removed else entries.filter(removed=False)
    folder.mkdir(parents=True)
    if version.dataset.kind == Dataset.Kind.VOLUMES:
        return _write_volumes(list(_each(entries, progress)), folder)
    rows = []
    for entry in _each(entries, progress):
        item = entry.item
        if version.dataset.kind == Dataset.Kind.PAIRS:
            stem = f"{Path(item.name).stem[:100]}_{item.pk}"
            roles = (role for role in PAIR_FOLDERS if role in item.parts)
            files = {r: f"{entry.split}/{PAIR_FOLDERS[r]}/{stem}{item.parts[r][3]}" for r in roles}
        else:
            files = {item.main_part: f"files/{item.file_name}"}
        for role, name in files.items():
            Part(*item.parts[role]).write(folder / name)
        rows.append({"file": files[item.main_part], **row_of(entry)})
    return write_table(rows, folder / "frames.csv") if rows else None


def link_into(folder: Path, files: dict[str, Path]) -> None:
    """Uploaded files under their own names, for code that reads a folder."""
    for name, path in files.items():
        (link := folder / safe_path(name)).parent.mkdir(parents=True, exist_ok=True)
        if not link.exists():
            link.symlink_to(path)


def row_of(entry: Entry) -> dict[str, Any]:
    """People's tags and a model's suggestions have columns of their own."""
    item = entry.item
    # Imported tags alone give no verdict. Whoever reads the table draws their own from them.
    undecided = entry.tagged_by == Entry.By.TABLE and not entry.removed
    return {
        "group": item.group,
        "split": entry.split,
        "keep": "" if undecided else not entry.removed,
        "tags": ";".join(parted(entry.tags)),
        "labelled": ";".join(parted(entry.labelled)),
        "tagged_by": entry.tagged_by or "nobody",
        "model_suggests": ";".join(parted(item.suggested)),
        "source": item.source.name,
        "time_s": item.time_s,
        "sharpness": round(item.sharpness, 1),
        "near_duplicate": item.duplicate,
        **item.facts,
    }


def _each(entries: QuerySet[Entry], progress: Progress) -> Iterator[Entry]:
    count = entries.count()
    ordered = entries.select_related("item__source").defer("item__embedding").order_by("item_id")
    for done, entry in enumerate(ordered.iterator()):
        progress(done / count, "Gathering the data")
        yield entry


def _write_volumes(entries: list[Entry], folder: Path) -> None:
    """nnU-Net's layout."""
    if not entries:
        return
    rows: list[dict[str, str]] = []
    for entry in entries:
        item, name = entry.item, re.sub(r"[^\w\-]+", "-", entry.item.name)
        name += f"-{item.pk}" * any(row["case"] == name for row in rows)
        Part(*item.parts["scan"]).write(folder / f"imagesTr/{name}_0000.nii.gz")
        Part(*item.parts["labels"]).write(folder / f"labelsTr/{name}.nii.gz")
        labelled = "+".join(item.facts["labelled"])
        rows.append(
            {"case": name, "patient": item.group, "labelled": labelled, "split": entry.split}
        )
    write_table(rows, folder / "cases.csv")
    structures = max((entry.item.facts["structures"] for entry in entries), key=len)
    description = {
        "channel_names": {"0": entries[0].item.facts["modality"]},
        "labels": {name: number for number, name in enumerate(["background", *structures])},
        "numTraining": len(rows),
        "file_ending": ".nii.gz",
    }
    (folder / "dataset.json").write_text(json.dumps(description, indent=2), "utf-8")
