"""The job that has the team's cleansing model look at a dataset's frames."""

from django.db import transaction

from inference.cleansing.tagger import BATCH, Tagger
from inference.cleansing.verdicts import suggested_tags
from inference.frames.images import read_image
from inference.progress import Progress
from webapp.core.batches import batches
from webapp.datasets.models import Dataset, Item, joined
from webapp.datasets.packs import Part
from webapp.jobs.work import Work
from webapp.registry.current import current_model
from webapp.registry.loading import runner_of


def run(work: Work) -> None:
    suggest(work.job.datasets.get(), work, work.progress)
    with work.commit():
        pass


def suggest(dataset: Dataset, work: Work, progress: Progress) -> None:
    """Saved as it goes: it can be worked out again, and a long run is useful before it ends."""
    model = current_model(dataset.team, "cleansing")
    lacking = Item.objects.filter(source__dataset=dataset, source__draft="").exclude(
        suggested_by=model.sha256
    )
    waiting = list(lacking.order_by("pk").values_list("pk", "parts"))
    for done, many in enumerate(batches(waiting, 16 * BATCH)):
        progress(done * 16 * BATCH / len(waiting), "Suggesting tags")
        tagger: Tagger = runner_of(model, work.scratch)
        changes = {}
        for batch in batches(many, BATCH):
            results = tagger([read_image(Part(*parts["picture"]).read()) for _, parts in batch])
            for (pk, _), own, embedding in zip(batch, *results, strict=True):
                chances = {tag: round(float(c), 4) for tag, c in zip(tagger.tags, own, strict=True)}
                suggested = joined(suggested_tags(chances))
                changes[pk] = {
                    "chances": chances,
                    "suggested": suggested,
                    "embedding": embedding.tobytes(),
                }
        with transaction.atomic():
            for pk, fields in changes.items():
                Item.objects.filter(pk=pk).update(suggested_by=model.sha256, **fields)
