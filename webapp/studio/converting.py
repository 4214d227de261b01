"""The job that puts an uploaded image or video through a model."""

from inference.frames.borders import WHOLE, Cropping
from inference.frames.filtering import Filter, filter_video
from inference.frames.images import encoded, is_image, read_image
from inference.progress import span
from inference.refusal import Refusal
from inference.ultrasound.despeckling import Despeckler
from webapp.core.storage import local_file
from webapp.jobs.work import Work
from webapp.registry.loading import runner_of
from webapp.studio.models import DESPECKLING, Conversion


def run(work: Work) -> None:
    row: Conversion = Conversion.objects.get(job=work.job)
    if row.model is None and row.model_name != DESPECKLING:
        raise Refusal("Its model has been deleted. Convert the file again with another.")
    upload = work.job.uploads.get()
    path = local_file(upload.parts, work.scratch)
    chosen: Filter = runner_of(row.model, work.scratch) if row.model else Despeckler()
    if is_image(upload.name):
        picture, suffix = read_image(path, upload.name), ".png"
        source = work.store(encoded(picture, suffix))
        result = work.store(encoded(chosen.still(picture), suffix, chosen.synthetic))
    else:
        before, after, suffix = work.scratch / "source.mp4", work.scratch / "result.mp4", ".mp4"
        filter_video(path, after, chosen, span(work.progress, 0, 0.8), upload.name)
        filter_video(
            path, before, Cropping(WHOLE), span(work.progress, 0.8, 1), upload.name, sound=False
        )
        source, result = work.store(before), work.store(after)
    with work.commit():
        Conversion.objects.filter(pk=row.pk).update(
            source=source, result=result, suffix=suffix, synthetic=chosen.synthetic
        )
        upload.delete()
