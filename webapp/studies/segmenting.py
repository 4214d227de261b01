"""The job that segments a study: the series that a user chose, or else the one that suits best."""

from dataclasses import asdict

from django.db.models import QuerySet

from inference.liver.analysis import analyse
from inference.liver.series_choice import Choice, Survey, choose_series, survey
from inference.progress import span
from inference.segmentation.segmenter import Segmenter
from inference.volumes.scan import Details
from webapp.jobs.work import Work
from webapp.registry.current import current_model
from webapp.registry.loading import runner_of
from webapp.studies.models import Segmentation, Series, result_issued
from webapp.studies.versions import add_version, draft_version, volume_of


def _segmenter(work: Work) -> Segmenter:
    segmenter: Segmenter = runner_of(current_model(work.job.team, "segmentation"), work.scratch)
    return segmenter


def run(work: Work) -> None:
    study = work.job.studies.get()
    candidates, choice = list(study.series.all()), None
    if wanted := work.job.arguments.get("series"):
        series = study.series.get(pk=wanted)
    elif len(candidates) == 1:
        (series,) = candidates
    else:
        choice = _choose(candidates, work)
        series = candidates[choice.index]

    draft = None
    if wanted or not any(each.report["model"] for each in series.current_segmentations):
        work.progress(0.2, "Loading the scan")
        analysis = analyse(volume_of(series), _segmenter(work), span(work.progress, 0.3, 0.95))
        work.progress(0.95, "Saving")
        draft = draft_version(analysis.labels, analysis.report, None, work)
    with work.commit() as result:
        if choice:
            for each, phase in zip(candidates, choice.phases, strict=True):
                _unchanged(each).update(
                    phase=phase if each.modality != "MR" else "",
                    survey=each.survey,
                    chosen_because=choice.reason if each == series else "",
                )
        if draft:
            result["segmentation"] = str(add_version(draft, series).pk)
            # If slices came meanwhile, their import has queued a job whose result supersedes this.
            if _unchanged(series).exists():
                result_issued.send(Segmentation, segmentation=draft, approved=False)


def _choose(candidates: list[Series], work: Work) -> Choice:
    for done, series in enumerate(candidates):
        work.progress(
            0.2 * done / len(candidates), f"Looking at series {done + 1} of {len(candidates)}"
        )
        if series.survey is None:
            series.survey = asdict(survey(volume_of(series), _segmenter(work)))
    return choose_series(
        [Details(**series.details) for series in candidates],
        [Survey(**series.survey or {}) for series in candidates],
    )


def _unchanged(series: Series) -> QuerySet[Series]:
    return Series.objects.filter(pk=series.pk, revision=series.revision)
