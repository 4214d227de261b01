"""The job that sends one result to one destination.

Names and UIDs never change between attempts, so a repeated one replaces itself.
"""

from django.conf import settings

from inference.refusal import Refusal
from webapp.core.storage import local_file
from webapp.exchange import senders
from webapp.exchange.models import Destination
from webapp.jobs.work import Work
from webapp.studies.models import DicomResult


def run(work: Work) -> None:
    result = DicomResult.objects.get(pk=work.job.arguments["result"])
    destination = Destination.objects.filter(deliveries=work.job, enabled=True).first()
    if destination is None:
        raise Refusal("The destination has been removed or switched off.")
    if destination.approved_only and not result.approved:
        raise Refusal("The destination now takes approved results only.")
    segmentation, status = result.segmentation, "approved" if result.approved else "unreviewed"
    series = segmentation.series
    work.progress(0.5, "Sending")
    if destination.kind == Destination.Kind.EMAIL:
        body = f"An {status} result is ready:\n\n{settings.SITE_URL}/studies/{series.study_id}\n"
        senders.to_mailbox(destination, f"Viscera: {status} result", body, work.job.pk.hex)
    else:
        rows = [*series.generated_images(), *result.instances.order_by("name")]
        files = {row.name: local_file([row.stored_name], work.scratch) for row in rows}
        if destination.kind == Destination.Kind.FOLDER:
            senders.to_folder(destination, f"{segmentation.pk}-{status}", files)
        else:
            senders.to_archive(destination, list(files.values()))
    with work.commit():
        pass
