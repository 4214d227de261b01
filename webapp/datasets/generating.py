"""The jobs that fill a dataset with what Viscera itself makes."""

from inference.colonography.flythrough import fly_through
from inference.frames.collection import files_in
from inference.frames.images import write_image
from inference.progress import span
from inference.samples.endoscopy import write_frames
from inference.smoke.generator import generate
from inference.smoke.settings import Recipe
from inference.sources import unpacked
from webapp.audit.jobs import record_export
from webapp.datasets.drafts import Draft
from webapp.datasets.folders import link_into, write_folder
from webapp.datasets.importing import add_files, publish_additions
from webapp.datasets.models import Version, pseudonym
from webapp.jobs.work import Work
from webapp.studies.models import Series
from webapp.studies.versions import volume_of

SAMPLE_FRAMES = 240


def run_sample(work: Work) -> None:
    write_frames(work.scratch / "made", SAMPLE_FRAMES, span(work.progress, 0, 0.7))
    (work.scratch / "made/truth.csv").unlink()
    _add_made(work, "Generated sample")


def run_smoke(work: Work) -> None:
    version = Version.objects.get(pk=work.job.arguments["version"])
    recipe = Recipe(**work.job.arguments["recipe"])
    write_folder(version, clean := work.scratch / "clean", span(work.progress, 0, 0.05))
    uploads = [each.source(work.scratch) for each in work.job.uploads.all()]
    layers = work.scratch / "layers"
    link_into(layers, {each.name: each.path for each in unpacked(uploads, work.scratch)})
    (made := work.scratch / "made").mkdir()
    generate(clean, made, recipe, layers if uploads else None, span(work.progress, 0.05, 0.7))
    chosen = ", ".join(f"{name} {value}" for name, value in recipe)
    _add_made(work, f"Smoke on {version.title} ({chosen.replace('_', ' ')})")


def run_flight(work: Work) -> None:
    arguments = work.job.arguments
    series = Series.objects.get(pk=arguments["series"])
    name = pseudonym(series.study.patient_id)
    pictures = fly_through(
        volume_of(series),
        (256, 256),
        span(work.progress, 0, 0.7),
        views=arguments.get("views"),
        point=arguments.get("point"),
    )
    for number, picture in enumerate(pictures):
        write_image(picture, work.scratch / "made" / name / f"{number:06}.png", synthetic=True)
    record_export(work.job, series)
    _add_made(work, "A virtual endoscopy, de-identified", group=name)


def _add_made(work: Work, origin: str, **recipe: str) -> None:
    draft = Draft(work.job.datasets.get(), work)
    add_files(
        draft, files_in(work.scratch / "made"), origin, recipe, span(work.progress, 0.7, 0.95)
    )
    publish_additions(draft, origin)
