"""The job that makes a rating study of a converted video, as tempCycleGAN's section 3.2 does."""

from itertools import groupby, islice
from pathlib import Path

from inference.frames.collection import files_in
from inference.frames.images import write_image
from inference.frames.recording import recording
from inference.frames.sampling import sampled
from inference.frames.video import opened_video
from inference.progress import span
from webapp.campaigns.models import Campaign
from webapp.campaigns.rating import open_study
from webapp.core.storage import local_file
from webapp.datasets.drafts import Draft
from webapp.datasets.importing import add_files
from webapp.jobs.work import Work
from webapp.studio.models import Conversion

CLIP_S, CLIPS, FRAMES, LINK_DAYS = 10, 11, 39, 14


def run(work: Work) -> None:
    row: Conversion = Conversion.objects.get(pk=work.job.arguments["conversion"])
    kind, made = work.job.arguments["study"], work.scratch / "made"
    made.mkdir()
    source, result = (
        local_file([str(file.name)], work.scratch) for file in (row.source, row.result)
    )
    work.progress(0, "Choosing what to show")
    if kind == Campaign.Kind.REALNESS:
        _write_clips(result, made, row.synthetic)
    else:
        for role, path in ("source", source), ("result", result):
            with opened_video(path) as video:
                for number, (frame,) in enumerate(
                    islice(sampled(video, video.duration_s / FRAMES), FRAMES)
                ):
                    write_image(
                        video.still(frame),
                        made / role / f"{number:02}.png",
                        row.synthetic and role == "result",
                    )
    draft = Draft(work.job.datasets.get(), work)
    origin = f"Converted by {row.model_name}"
    add_files(draft, files_in(made), origin, {"group": row.pk.hex}, span(work.progress, 0.4, 0.95))
    with draft.publish(origin) as version:
        study = Campaign.objects.create(
            team=row.team,
            owner=row.created_by,
            kind=kind,
            name=draft.dataset.name,
            version=version,
            batch_size=len(draft.added),
        )
        open_study(study, LINK_DAYS)


def _write_clips(path: Path, folder: Path, synthetic: bool) -> None:
    """Eleven of ten seconds, from all through the video, or as many as it holds."""
    with opened_video(path) as video:
        every_s = max(video.duration_s / CLIPS, CLIP_S)
        for number, frames in groupby(video.frames(), lambda frame: int(frame.time_s // every_s)):
            if number and video.duration_s - number * every_s < CLIP_S / 2:
                break
            with recording(folder / f"clip {number + 1:02}.mp4", video.rate, synthetic) as clip:
                start_s = None
                for frame in frames:
                    start_s = frame.time_s if start_s is None else start_s
                    if frame.time_s - start_s < CLIP_S:
                        clip.add(video.still(frame), frame.time_s - start_s, frame.duration_s)
