"""The job that writes a result as DICOM, and queues its deliveries."""

from webapp.exchange.models import Destination
from webapp.jobs.work import Work
from webapp.studies.dicom_results import PendingResult
from webapp.studies.models import Segmentation


def run(work: Work) -> None:
    approved = work.job.arguments["approved"]
    segmentation = Segmentation.objects.get(pk=work.job.arguments["segmentation"])
    destinations = Destination.objects.filter(team=segmentation.team_id, enabled=True)
    if not approved:
        destinations = destinations.filter(approved_only=False)
    if segmentation.outdated:
        with work.commit():
            return
    work.progress(0.2, "Writing DICOM")
    pending = PendingResult.prepare(segmentation, approved, work)
    with work.commit():
        result, study = pending.save(), segmentation.series.study
        for destination in destinations:
            name = destination.name
            job = study.start(
                "deliver", f"Sending to {name}", None, result=result.pk, destination=name
            )
            destination.deliveries.add(job)
