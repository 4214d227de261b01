"""The jobs that add to a dataset."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from inference.frames.boxes import is_box_table, with_boxes
from inference.frames.collection import TABLES, described, files_in
from inference.frames.images import is_image
from inference.frames.naming import paired
from inference.frames.video import is_video
from inference.limits import MAX_DATASET_FILES
from inference.progress import Progress, span
from inference.refusal import Refusal
from inference.sources import Source, is_system_file, unpacked
from webapp.datasets.drafts import Draft
from webapp.datasets.intake import volumes
from webapp.datasets.intake.pictures import add_pictures
from webapp.datasets.intake.videos import add_video
from webapp.datasets.models import Dataset
from webapp.jobs.work import Work
from webapp.studies.models import Segmentation


def run(work: Work) -> None:
    draft, recipe = Draft(work.job.datasets.get(), work), work.job.arguments
    work.progress(0, "Unpacking")
    if folder := recipe.get("folder"):
        files, origin = files_in(Path(folder)), "From a folder on the server"
    else:
        uploads = [each.source(work.scratch) for each in work.job.uploads.all()]
        files, origin = _by_name(unpacked(uploads, work.scratch, MAX_DATASET_FILES)), "Uploaded"
    add_files(draft, files, origin, recipe, span(work.progress, 0.05, 0.95))
    publish_additions(draft, f"{origin}: {work.job.title}")


def run_approved(work: Work) -> None:
    draft = Draft(work.job.datasets.get(), work)
    approved = Segmentation.objects.filter(team=work.job.team, approval__isnull=False)
    if chosen := work.job.arguments.get("segmentations"):
        approved = approved.filter(pk__in=chosen)
    standing = [each for each in approved if each.series.standing_segmentation == each]
    volumes.add_approved(draft, standing, span(work.progress, 0, 0.95))
    if not draft.added and not draft.left_out:
        raise Refusal(
            "There is no approved segmentation that the dataset lacks. Approve one first."
        )
    publish_additions(draft, "Approved segmentations, de-identified")


def add_files(
    draft: Draft, files: dict[str, Path], origin: str, recipe: dict[str, Any], progress: Progress
) -> None:
    kind, crop = draft.dataset.kind, bool(recipe.get("crop"))
    if kind == Dataset.Kind.VOLUMES:
        return volumes.add_folder(draft, files, origin, progress)
    companions = {}
    used = {name for name in files if Path(name).name.casefold() in TABLES or is_box_table(name)}
    if kind == Dataset.Kind.PAIRS:
        for pair in paired(filter(is_image, files)):
            if {"smoky", "clear"} <= pair.keys():
                others = {"reference": pair["clear"]} | (
                    {"mask": pair["mask"]} if "mask" in pair else {}
                )
                companions[pair["smoky"]] = {role: files[name] for role, name in others.items()}
                used |= set(pair.values())
        names, lack = list(companions), "no part of a pair in neighbouring smoky and clear folders"
    elif kind == Dataset.Kind.CLIPS:
        names, lack = list(filter(is_video, files)), "not a video"
    else:
        names = [n for n in files if is_image(n) or is_video(n)]
        lack = "neither an image nor a video"
    for name in sorted(files.keys() - used - set(names)):
        draft.leave_out(name, lack)
    items = with_boxes(described(names, files, recipe.get("group", "")), files)
    stills, videos = (
        [item for item in items if is_video(item.name) == want] for want in (False, True)
    )
    steps = len(videos) + bool(stills)
    if stills:
        add_pictures(draft, stills, companions, origin, crop, span(progress, 0, 1 / steps))
    for done, item in enumerate(videos, start=bool(stills)):
        try:
            add_video(draft, item, origin, recipe, span(progress, done / steps, (done + 1) / steps))
        except Refusal as refusal:
            draft.leave_out(item.name, str(refusal))
    return None


def publish_additions(draft: Draft, origin: str) -> None:
    if not draft.added:
        first = draft.left_out[0] if draft.left_out else {"name": "The upload", "reason": "empty"}
        cause = (
            first["reason"]
            if first["reason"].endswith(".")
            else "{name} is {reason}.".format_map(first)
        )
        raise Refusal(f"Nothing could be added. {cause}")
    with draft.publish(origin):
        draft.work.job.uploads.all().delete()
        if draft.dataset.kind == Dataset.Kind.IMAGES:
            draft.dataset.start("suggest", "Suggesting tags", None)


def _by_name(sources: Sequence[Source]) -> dict[str, Path]:
    """A lone zip's own name is dropped, as it says nothing of its frames."""
    sources = [each for each in sources if not is_system_file(each)]
    tops = {each.name.partition("/")[0] for each in sources}
    zipped = len(tops) == 1 and min(tops).lower().endswith(".zip")
    files: dict[str, Path] = {}
    for each in sorted(sources, key=lambda each: each.name):
        name = (zipped and each.name.partition("/")[2]) or each.name
        while name in files:
            name = f"again/{name}"
        files[name] = each.path
    return files
