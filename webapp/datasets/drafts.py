"""A dataset's next version, while a job writes it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from django.db.models import Count, F

from inference.frames.images import Picture, encoded, with_short_side
from inference.frames.measures import first_alike, likeness_code, sharpness
from inference.refusal import Refusal
from inference.sources import safe_path
from inference.splits import Split, assign_splits
from webapp.core.batches import batches
from webapp.datasets.models import Dataset, Entry, Item, Source, Version, parted
from webapp.datasets.packs import Packer
from webapp.jobs.work import TryLater, Work

THUMBNAIL_SIDE, MOST_ITEMS = 256, 2_000_000
ENTRY_FIELDS = "split", "tags", "labelled", "tagged_by", "removed"


@dataclass
class Incoming:
    """An item that has been read and measured, and is not yet stored."""

    item: Item
    contents: dict[str, tuple[bytes | Path, str]]
    entry: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(
        cls, picture: Picture, contents: dict[str, tuple[bytes | Path, str]], **fields: Any
    ) -> "Incoming":
        height, width, _ = picture.shape
        small = _thumbnail(picture)
        item = Item(
            width=width,
            height=height,
            sharpness=sharpness(picture),
            likeness=likeness_code(small),
            **fields,
        )
        return cls(item, contents | {"thumbnail": (encoded(small, ".jpg", quality=80), ".jpg")})


def _thumbnail(picture: Picture) -> Picture:
    """Smaller by a whole factor, which is several times quicker than any other."""
    factor = max(round(min(picture.shape[:2]) / THUMBNAIL_SIDE), 1)
    height, width = (side // factor for side in picture.shape[:2])
    return with_short_side(picture[: height * factor, : width * factor], min(height, width))


class Draft:
    """Begins as a copy of `parent`. `entries` holds each item's fields, by the item's id."""

    def __init__(self, dataset: Dataset, work: Work, parent: Version | None = None) -> None:
        self.dataset, self.work = dataset, work
        self.latest = None if parent else dataset.latest
        self.parent, self.on_latest = parent or self.latest, parent is None
        self.entries: dict[int, dict[str, Any]] = {}
        self.groups: dict[int, str] = {}
        self.names, self.digests, self.codes = set[str](), set[str](), dict[int, int]()
        self.left_out: list[dict[str, str]] = []
        self.added: list[int] = []
        item_fields = "item_id", "item__group", "item__name", "item__digest", "item__likeness"
        rows = (
            Entry.objects.filter(version=self.parent).order_by("item_id")
            if self.parent
            else Entry.objects.none()
        )
        for pk, group, name, digest, code, *own in rows.values_list(*item_fields, *ENTRY_FIELDS):
            self.entries[pk] = dict(zip(ENTRY_FIELDS, own, strict=True))
            self.groups[pk], self.codes[pk] = group, code
            self.names.add(name.casefold())
            self.digests.add(digest)

    def leave_out(self, name: str, reason: str) -> None:
        self.left_out.append({"name": name, "reason": reason})

    def add_source(self, incoming: Iterable[Incoming], **fields: Any) -> None:
        """If `incoming` is refused partway, none of it is added."""
        source = Source.objects.create(
            team=self.dataset.team, dataset=self.dataset, draft=self.work.job.attempt_name, **fields
        )
        packer, known = Packer(self.work), (set(self.names), set(self.digests))
        added: dict[int, tuple[str, int, dict[str, Any]]] = {}
        try:
            for batch in batches(self._stored(incoming, source, packer), 500):
                Item.objects.bulk_create([item for item, _ in batch])
                added |= {item.pk: (item.group, item.likeness, entry) for item, entry in batch}
                if len(self.entries) + len(added) > MOST_ITEMS:
                    raise Refusal(f"A dataset holds {MOST_ITEMS:,} items. Sample less often.")
            packer.flush()
        except Refusal:
            (self.names, self.digests), added = known, {}
            raise
        finally:
            source.packs = packer.names
            source.save()
            if not added:
                source.delete()
        for pk, (group, code, entry) in added.items():
            self.entries[pk], self.groups[pk], self.codes[pk] = entry, group, code
        self.added += added

    def drop(self, item: Item) -> dict[str, Any]:
        self.names.discard(item.name.casefold())
        self.digests.discard(item.digest)
        del self.codes[item.pk]
        return self.entries.pop(item.pk)

    @contextmanager
    def publish(self, origin: str, report: dict[str, Any] | None = None) -> Iterator[Version]:
        """Commits the job. The block can write more rows in the same transaction."""
        work, dataset = self.work, self.dataset
        work.progress(0.95, "Publishing")
        self._mark_duplicates()
        self._split()
        version = Version.objects.create(
            team=dataset.team,
            dataset=dataset,
            draft=work.job.attempt_name,
            origin=origin,
            report=report,
        )
        for batch in batches(self.entries.items()):
            Entry.objects.bulk_create(
                Entry(version=version, item_id=pk, **own) for pk, own in batch
            )
        version.summary, version.draft = summary_of(version), ""
        version.parent_number = self.parent.number if self.parent else None
        version.created_by = work.job.created_by
        with work.commit() as result:
            if self.on_latest and dataset.latest != self.latest:
                raise TryLater("The dataset changed meanwhile.")
            Dataset.objects.filter(pk=dataset.pk).update(versions_made=F("versions_made") + 1)
            version.number = Dataset.objects.get(pk=dataset.pk).versions_made
            version.save()
            dataset.sources.filter(draft=work.job.attempt_name).update(draft="")
            result |= {"version": str(version.pk)} | (
                {"left_out": self.left_out} if self.left_out else {}
            )
            yield version

    def _stored(
        self, incoming: Iterable[Incoming], source: Source, packer: Packer
    ) -> Iterator[tuple[Item, dict[str, Any]]]:
        for each in incoming:
            item = each.item
            if item.digest in self.digests:
                self.leave_out(item.name, "in the dataset already")
                continue
            path, copy = safe_path(item.name), 1
            item.name = str(path)
            while item.name.casefold() in self.names:
                item.name = str(path.with_stem(f"{path.stem} ({(copy := copy + 1)})"))
            self.names.add(item.name.casefold())
            self.digests.add(item.digest)
            item.source, item.group = source, item.group or f"still {item.digest}"
            item.parts = {role: packer.add(*content) for role, content in each.contents.items()}
            yield item, each.entry

    def _mark_duplicates(self) -> None:
        """A still from no known video joins the group of one that it nearly duplicates."""
        if self.dataset.kind != Dataset.Kind.IMAGES or not self.added:
            return
        order, new, copies = list(self.codes), set(self.added), []
        for pk, first in zip(order, first_alike(self.codes.values()), strict=True):
            if pk in new and order[first] != pk:
                copies.append(pk)
                if self.groups[pk].startswith("still "):
                    self.groups[pk] = self.groups[order[first]]
                    Item.objects.filter(pk=pk).update(group=self.groups[pk])
        for batch in batches(copies):
            Item.objects.filter(pk__in=batch).update(duplicate=True)

    def _split(self) -> None:
        """A patient or video stays in the split that it first had, in every later version."""
        if not self.added:
            return
        earlier = Entry.objects.filter(version__dataset=self.dataset, version__draft="")
        fixed = {
            self.groups[pk]: own["split"] for pk, own in self.entries.items() if own.get("split")
        }
        fixed |= dict(earlier.values_list("item__group", "split").distinct())
        splits = assign_splits(
            Counter(self.groups[pk] for pk in self.entries), {g: Split(s) for g, s in fixed.items()}
        )
        for pk, own in self.entries.items():
            own["split"] = splits[self.groups[pk]]


def summary_of(version: Version) -> dict[str, Any]:
    kept, tags = version.entries.filter(removed=False), Counter[str]()
    for own, count in version.entries.values_list("tags").annotate(Count("pk")):
        tags.update(dict.fromkeys(parted(own), count))
    return {
        "items": kept.count(),
        "removed": version.entries.filter(removed=True).count(),
        "groups": kept.values("item__group").distinct().count(),
        "splits": dict(kept.values_list("split").annotate(Count("pk"))),
        "tags": dict(tags),
        "sources": {
            str(pk): n
            for pk, n in version.entries.values_list("item__source").annotate(Count("pk"))
        },
    }


def top_folder(name: str) -> str:
    return str(PurePosixPath(name).parent).removeprefix(".") or "Images"
