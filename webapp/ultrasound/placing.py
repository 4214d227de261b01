"""The job that places a clip in a CT and, if the fit is good, draws on its frames."""

from inference.progress import span
from inference.refusal import Refusal
from inference.ultrasound.landmarks import Landmark
from inference.ultrasound.overlay import overlays
from inference.ultrasound.placing import place
from webapp.jobs.work import Work
from webapp.studies.versions import labels_of, volume_of
from webapp.ultrasound.models import Placement
from webapp.ultrasound.reels import Drawing, Reel, clip_of, store_json


def run(work: Work) -> None:
    attempt = Placement.objects.filter(job=work.job)
    if (row := attempt.first()) is None or row.segmentation.outdated:
        raise Refusal("The clip or its CT has changed or gone since. Place it again.")
    work.progress(0, "Loading the CT")
    scan, landmarks = volume_of(row.segmentation.series), [Landmark(**e) for e in row.landmarks]
    original = clip_of(row.clip, "original", work.scratch)
    placed = place(original, scan, landmarks, span(work.progress, 0.1, 0.6))
    files = {}
    if placed.poses:
        cleaned = clip_of(row.clip, "cleaned", work.scratch)
        labels = labels_of(row.segmentation, work.scratch)
        slices, frames = Reel(work.scratch / "slices"), []
        for overlay in overlays(cleaned, placed.poses, scan, labels, span(work.progress, 0.6, 1)):
            slices.add(overlay.slice)
            frames.append(overlay.described())
        drawing = Drawing(frames=frames, slices=slices.starts)
        files = {"overlays": store_json(drawing, work), "slices": work.store(slices.path)}
    with work.commit():
        if not attempt.update(fit=placed.fit.model_dump(), **files):
            raise Refusal("The placement was deleted meanwhile.")
