"""The jobs that make a new version from the latest."""

from collections.abc import Iterator

from inference.frames.borders import Crop
from inference.frames.collection import match_rows
from inference.progress import silent
from inference.refusal import Refusal
from inference.splits import digest
from inference.tables import read_table
from webapp.core.storage import local_file
from webapp.datasets.drafts import Draft, Incoming
from webapp.datasets.intake.pictures import stored_form, tagged
from webapp.datasets.intake.videos import as_clip
from webapp.datasets.models import Item, Source
from webapp.datasets.packs import Part
from webapp.jobs.work import Work


def run_tags(work: Work) -> None:
    draft, upload = Draft(work.job.datasets.get(), work), work.job.uploads.get()
    rows = read_table(local_file(upload.parts, work.scratch), ["file"], upload.name)
    if not rows or not {"tags", "keep"} & rows[0].keys():
        raise Refusal(f'{upload.name} needs rows with a "tags" or a "keep" column beside "file".')
    items = Item.objects.filter(entries__version=draft.parent).only("name", "parts")
    by_name = {name: item.pk for item in items for name in (item.name, item.file_name)}
    matched = match_rows(rows, list(by_name), upload.name)
    if not matched:
        raise Refusal(f'The "file" column of {upload.name} names no item of this dataset.')
    for name, row in matched.items():
        draft.entries[by_name[name]] |= tagged(row, name)
    used = {row["file"] for row in matched.values()}
    for file in dict.fromkeys(row["file"] for row in rows if row["file"] not in used):
        draft.leave_out(file or "A row with no file", "not in the dataset")
    with draft.publish(f"Tags from {upload.name}"):
        upload.delete()


def run_crop(work: Work) -> None:
    draft = Draft(work.job.datasets.get(), work)
    source = Source.objects.get(pk=work.job.arguments["source"])
    left, top, right, bottom = crop = work.job.arguments["crop"]
    items = [
        item for item in source.items.defer("embedding").order_by("pk") if item.pk in draft.entries
    ]
    if not items:
        raise Refusal("The latest version no longer holds this source. Crop it there.")

    def cropped() -> Iterator[Incoming]:
        for done, item in enumerate(items):
            work.progress(0.95 * done / len(items), "Cropping")
            incoming = _cropped(item, (left, top, right, bottom), work)
            incoming.item.facts = {key: item.facts[key] for key in item.facts if key != "boxes"}
            for field in "name", "group", "time_s":
                setattr(incoming.item, field, getattr(item, field))
            incoming.item.digest, incoming.entry = digest(f"{item.digest} {crop}"), draft.drop(item)
            yield incoming

    kept = f"cropped to {left:.0%}–{right:.0%} across and {top:.0%}–{bottom:.0%} down"
    fields = {name: getattr(source, name) for name in ("name", "is_video", "synthetic")}
    draft.add_source(cropped(), origin=f"{source.origin}, {kept}", **fields)
    with draft.publish(f"{source.name} {kept}"):
        pass


def _cropped(item: Item, crop: Crop, work: Work) -> Incoming:
    parts = {role: Part(*part) for role, part in item.parts.items() if role != "thumbnail"}
    if clip := parts.get("clip"):
        return as_clip(
            local_file([clip.pack], work.scratch),
            item.name,
            crop,
            item.source.synthetic,
            work.scratch,
            silent,
        )
    forms = {role: stored_form(part.read(), item.name, crop) for role, part in parts.items()}
    return Incoming.of(
        forms["picture"][0], {role: content for role, (_, content, _) in forms.items()}
    )
